#include <stdatomic.h>
#include <stdio.h>

atomic_int counter = 3;
_Thread_local int own = 11;

int main(void) {
  int expected = 8;
  atomic_fetch_add_explicit(&counter, 5, memory_order_relaxed);
  int swapped = atomic_compare_exchange_strong(&counter, &expected, 20);
  atomic_thread_fence(memory_order_acquire);
  atomic_signal_fence(memory_order_seq_cst);
  atomic_fetch_xor(&counter, 6);
  own += atomic_exchange(&counter, 1);
  atomic_store_explicit(&counter, own, memory_order_release);
  printf("%d %d\n", swapped, atomic_load(&counter));
}
