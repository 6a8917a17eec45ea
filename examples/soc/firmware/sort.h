void sort(int *words, int count);
