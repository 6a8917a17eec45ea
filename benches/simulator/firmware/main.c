// Ordinary embedded work on data that never repeats: sorting, a search tree, a checksum, a filter, text and a parser.

#include <stdint.h>

#define COUNT 48

extern volatile uint32_t seed;
static volatile uint32_t *const report = (uint32_t *)0x80000000;
static uint32_t state;

__attribute__((naked, section(".start"))) void _start(void) { __asm__("la sp, stack_top\n j main"); }

static uint32_t draw(void) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state;
}

static void sort(int16_t *items, int count) {
    while (count > 1) {
        int16_t pivot = items[count - 1];
        int below = 0;
        for (int at = 0; at < count; at++) {
            if (items[at] <= pivot) {
                int16_t moved = items[at];
                items[at] = items[below];
                items[below++] = moved;
            }
        }
        sort(items, below - 1);
        items += below;
        count -= below;
    }
}

struct node {
    struct node *sides[2];
    int16_t key;
};

static int height(const struct node *node) {
    if (!node) return 0;
    int left = height(node->sides[0]);
    int right = height(node->sides[1]);
    return 1 + (left > right ? left : right);
}

static int tree_height(const int16_t *keys) {
    static struct node nodes[COUNT];
    struct node *root = 0;
    for (int at = 0; at < COUNT; at++) {
        struct node **link = &root;
        while (*link) link = &(*link)->sides[keys[at] > (*link)->key];
        nodes[at] = (struct node){.key = keys[at]};
        *link = &nodes[at];
    }
    return height(root);
}

static uint32_t checksum(const char *text) {
    uint32_t sum = ~0u;
    for (; *text; text++) {
        sum ^= (uint8_t)*text;
        for (int bit = 0; bit < 8; bit++) sum = sum & 1 ? sum >> 1 ^ 0xedb88320 : sum >> 1;
    }
    return ~sum;
}

static int32_t filter(const int16_t *samples) {
    int32_t level = 0;
    for (int at = 1; at < COUNT; at++) level += (samples[at] * (samples[at - 1] & 63) - level) >> 3;
    return level;
}

static char *print(char *out, uint32_t number) {
    if (number > 9) out = print(out, number / 10);
    *out = '0' + number % 10;
    return out + 1;
}

static uint32_t evaluate(const char *text) {
    uint32_t total = 0, number = 0;
    char pending = '+';
    for (; *text; text++) {
        if (*text >= '0' && *text <= '9') {
            number = number * 10 + *text - '0';
            continue;
        }
        switch (pending) {
        case '+': total += number; break;
        case '-': total -= number; break;
        case '*': total *= number; break;
        case '^': total ^= number; break;
        }
        pending = *text;
        number = 0;
    }
    return total;
}

int main(void) {
    static int16_t items[COUNT];
    static char text[128];
    state = seed;
    for (;;) {
        for (int at = 0; at < COUNT; at++) items[at] = draw();
        uint32_t result = tree_height(items) + filter(items);
        sort(items, COUNT);
        char *end = text;
        for (int at = 0; at < COUNT; at += 4) {
            end = print(end, (uint16_t)items[at]);
            *end++ = "+-*^"[draw() & 3];
        }
        *end = 0;
        *report = result ^ checksum(text) ^ evaluate(text);
    }
}
