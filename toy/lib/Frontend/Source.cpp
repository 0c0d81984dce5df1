#include "toy/Frontend/Source.h"

#include "llvm/Support/raw_ostream.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

using namespace toy;
using llvm::StringRef;

static constexpr size_t maxSourceMiB = 64;
static constexpr size_t maxQuotedBytes = 160;

std::optional<Source> Source::read(StringRef path) {
  std::FILE *file = path == "-" ? stdin : std::fopen(path.str().c_str(), "rb");
  std::string text;
  // Reading in pieces lets the limit stop an endless stream as well.
  char piece[1 << 16];
  while (file && !std::feof(file) && !std::ferror(file) &&
         text.size() <= maxSourceMiB << 20)
    text.append(piece, std::fread(piece, 1, sizeof(piece), file));

  bool failed = !file || std::ferror(file);
  if (failed) {
    const char *reason = std::strerror(errno);
    llvm::errs() << "error: cannot read " << path << ": " << reason << "\n";
  }
  if (file && file != stdin)
    std::fclose(file);
  if (failed)
    return std::nullopt;

  bool isTooLarge = text.size() > maxSourceMiB << 20;
  Source source(path, std::move(text));
  if (!isTooLarge)
    return source;
  source.report({}, "error",
                "the file is larger than the limit of " +
                    llvm::Twine(maxSourceMiB) + " MiB");
  return std::nullopt;
}

Source::Source(StringRef name, std::string content)
    : name(name), text(std::move(content)) {
  StringRef byteOrderMark = "\xEF\xBB\xBF";
  if (getText().starts_with(byteOrderMark))
    text.erase(0, byteOrderMark.size());
}

StringRef Source::getLine(unsigned number) const {
  StringRef rest = getText();
  if (!lines.empty())
    rest = rest.substr(lines.back().end() - rest.begin() + 1);
  while (lines.size() < number && !rest.empty()) {
    lines.push_back(rest.split('\n').first);
    rest = rest.substr(lines.back().size() + 1);
  }
  StringRef line = number && number <= lines.size() ? lines[number - 1] : "";
  line.consume_back("\r");
  return line;
}

void Source::report(Position position, StringRef severity,
                    const llvm::Twine &message) const {
  // A generated program can be one enormous line: quote the part that matters.
  StringRef line = getLine(position.line);
  size_t caret =
      std::min<size_t>(std::max(position.column, 1u) - 1, line.size());
  size_t skipped = caret < maxQuotedBytes ? 0 : caret - maxQuotedBytes / 2;
  std::string quote = line.substr(skipped, maxQuotedBytes).str();
  std::string indent;
  for (size_t i = 0; i < quote.size(); ++i) {
    unsigned char byte = quote[i];
    if (byte < ' ' && byte != '\t')
      quote[i] = '?';
    bool continuesUtf8 = (byte & 0xC0) == 0x80;
    if (i < caret - skipped && !continuesUtf8)
      indent += byte == '\t' ? '\t' : ' ';
  }
  llvm::errs() << name << ":" << position.line << ":" << position.column << ": "
               << severity << ": " << message << "\n"
               << quote << "\n"
               << indent << "^\n";
}
