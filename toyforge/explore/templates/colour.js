// Colours the syntax of MLIR and of LLVM IR. Each group's name is a class in page.css.
const TOKEN = new RegExp(
  [
    /(?<string>"(?:[^"\\]|\\.)*")/,
    /(?<comment>\/\/.*|(?<=^|\s);.*)/,
    /(?<value>[%^][\w$.-]+)/,
    /(?<symbol>@[\w$.-]+)/,
    /(?<type>[!#][\w.]+|\b(?:tensor|memref|vector|complex|index|ptr|double|float|void|(?:[su]?i|b?f)\d+)\b(?!\.)|(?<=[<x])(?:[\d?*]+x)+\w*)/,
    /(?<operation>\b[a-z_]\w*(?:\.\w+)+|(?<=^\s*|^\s*%[^=]*= )[a-z_]+\b(?!:))/,
    /(?<number>-?\b(?:0x[\dA-Fa-f]+|\d+(?:\.\d*)?(?:e[-+]?\d+)?)\b)/,
  ]
    .map((each) => each.source)
    .join("|"),
  "g",
);

function colour(row) {
  const text = row.textContent;
  const pieces = [];
  let end = 0;
  // A long constant would take thousands of elements.
  for (const token of text.slice(0, 2000).matchAll(TOKEN)) {
    const span = document.createElement("span");
    span.className = Object.keys(token.groups).find((name) => token.groups[name]);
    span.textContent = token[0];
    pieces.push(text.slice(end, token.index), span);
    end = token.index + token[0].length;
  }
  row.replaceChildren(...pieces, text.slice(end));
}
