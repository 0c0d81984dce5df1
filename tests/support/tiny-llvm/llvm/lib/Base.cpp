const char *base() { return "hello"; }
