#include "sort.h"

#define PORT (*(volatile int *)0x80000000)
#define COUNT 16

int main(void) {
  int words[COUNT];
  for (int i = 0; i < COUNT; i++) words[i] = PORT;
  sort(words, COUNT);
  for (int i = 0; i < COUNT; i++) PORT = words[i];
  return 0;
}
