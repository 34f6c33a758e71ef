#include <stdio.h>

int base = 40;

void printI64(long long value) { printf("<%lld>\n", value); }
