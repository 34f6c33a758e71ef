#include <stdint.h>
#include <stdio.h>

struct header { unsigned version : 3, length : 11; signed delta : 6; };
union word { uint32_t bits; float real; uint8_t bytes[4]; };
volatile uint32_t seed = 0x12345678;

int main(void) {
  struct header h = {5, seed & 1023, -9};
  union word w = {.real = 1.5f};
  uint32_t x = seed, sum;
  printf("%u %u %d %x\n", h.version, h.length, h.delta, w.bytes[3]);
  printf("%d %d %x %x\n", __builtin_popcount(x), __builtin_clz(x), __builtin_bswap32(x), x << 5 | x >> 27);
  printf("%d\n", __builtin_mul_overflow(x, x, &sum));
  unsigned __int128 wide = (unsigned __int128)x * 0xfedcba9876543210u;
  printf("%lx\n", (uint64_t)(wide >> 64));
}
