#include <stdint.h>
#include <stdio.h>

struct Descriptor {
  int32_t *allocated, *aligned;
  int64_t offset, size, stride;
};

int32_t last(int32_t *data);
int32_t _mlir_ciface_sum(struct Descriptor *view);
int64_t show(int64_t rank, void *descriptor);

int main(void) {
  int32_t data[] = {10, 20, 30, 40};
  struct Descriptor odd = {data, data, 1, 2, 2};
  printf("bare: %d\n", last(data));
  printf("wrapper: 20 + 40 = %d\n", _mlir_ciface_sum(&odd));
  printf("rank: %d\n", (int)show(1, &odd));
  return 0;
}
