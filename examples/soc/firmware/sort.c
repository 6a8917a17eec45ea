#include "sort.h"

void sort(int *words, int count) {
  for (int next = 1; next < count; next++) {
    int word = words[next];
    int place = next;
    for (; place > 0 && words[place - 1] > word; place--) words[place] = words[place - 1];
    words[place] = word;
  }
}
