extern "C" int printf(const char *, ...);

struct Account {
  long balance = 10;
  long deposit(long amount) { return balance += amount; }
};

template <typename Step> void repeat(int times, Step &&step) {
  while (times--)
    step(times);
}

int main() {
  Account account;
  long (Account::*action)(long) = &Account::deposit;
  long Account::*field = &Account::balance;
  int calls = 0;
  repeat(4, [&, scale = 3](int turn) mutable { (account.*action)(turn * scale++), calls++; });
  printf("%ld %d\n", account.*field, calls);
}
