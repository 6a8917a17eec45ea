#include <cstdio>
#include <string>

#include "Vtb__Dpi.h"

static int key;

int drive(int rounds, int* last) {
    const std::string scope = svGetNameFromScope(svGetScope());
    svPutUserData(svGetScope(), &key, last);
    for (int round = 1; round <= rounds; ++round) {
        long long now = 0;
        linger(round, &now);
        std::printf("%s at %lld\n", scope.c_str(), now);
        *static_cast<int*>(svGetUserData(svGetScope(), &key)) = static_cast<int>(now);
    }
    return 0;
}

int recurse(int depth) { return depth == 0 ? 1 : depth * again(depth); }

void visit(const char* scope) {
    const char* file = nullptr;
    int line = 0;
    svGetCallerInfo(&file, &line);
    svSetScope(svGetScopeFromName(scope));
    svBitVecVal sum[2] = {0xffffffff, 0};
    const char* where = sv_add(5, sum);
    std::printf("%s:%d %s %x %x\n", file, line, where, sum[1], sum[0]);
}
