// Stands in for the header at which the launcher's check of a source ends. The
// first lines compile only at file scope, where a precompiled header is read.
namespace toyforge_check {
template <class> struct AtFileScope;
}
using ToyforgeCheck = ::toyforge_check::AtFileScope<int>;
static_assert(false, "toyforge: all before this header compiles");
