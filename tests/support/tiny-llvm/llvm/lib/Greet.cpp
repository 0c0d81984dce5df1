#include <cstdio>

const char *core();

int main() { std::puts(core()); }
