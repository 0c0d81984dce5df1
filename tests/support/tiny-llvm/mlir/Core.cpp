const char *base();

const char *core() { return base(); }
