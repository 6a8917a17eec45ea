/* The C side of the Direct Programming Interface of IEEE 1800. */
#ifndef INCLUDED_SVDPI
#define INCLUDED_SVDPI

#include <inttypes.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef DPI_DLLISPEC
#define DPI_DLLISPEC
#endif
#ifndef DPI_DLLESPEC
#define DPI_DLLESPEC
#endif

#define sv_0 0
#define sv_1 1
#define sv_z 2
#define sv_x 3

typedef uint8_t svScalar;
typedef svScalar svBit;
typedef svScalar svLogic;

#ifndef VPI_VECVAL
#define VPI_VECVAL
typedef struct t_vpi_vecval {
    uint32_t aval, bval;
} s_vpi_vecval, *p_vpi_vecval;
#endif

#ifndef VPI_TIME
#define VPI_TIME
typedef struct t_vpi_time {
    int32_t type;
    uint32_t high, low;
    double real;
} s_vpi_time, *p_vpi_time;
#endif

#define sv_scaled_real_time 1
#define sv_sim_time 2

typedef uint32_t svBitVecVal;
typedef s_vpi_vecval svLogicVecVal;
typedef s_vpi_time svTimeVal;
typedef void *svScope;
typedef void *svOpenArrayHandle;

/* The words of a vector, and the lowest bits of a word. */
#define SV_PACKED_DATA_NELEMS(width) (((width) + 31) >> 5)
#define SV_MASK(width) ((width) >= 32 ? ~0u : (1u << ((width) & 31)) - 1u)
#define SV_GET_UNSIGNED_BITS(value, width) ((value) & SV_MASK(width))
#define SV_GET_SIGNED_BITS(value, width) \
    (((value) >> ((width) - 1) & 1) ? (value) | ~SV_MASK(width) : (value) & SV_MASK(width))

const char *svDpiVersion(void);

svBit svGetBitselBit(const svBitVecVal *vector, int at);
svLogic svGetBitselLogic(const svLogicVecVal *vector, int at);
void svPutBitselBit(svBitVecVal *vector, int at, svBit value);
void svPutBitselLogic(svLogicVecVal *vector, int at, svLogic value);
void svGetPartselBit(svBitVecVal *part, const svBitVecVal *vector, int from, int width);
void svGetPartselLogic(svLogicVecVal *part, const svLogicVecVal *vector, int from, int width);
void svPutPartselBit(svBitVecVal *vector, const svBitVecVal part, int from, int width);
void svPutPartselLogic(svLogicVecVal *vector, const svLogicVecVal part, int from, int width);

/* Open arrays. Dimension 0 is the packed one, and 1 the outermost of the others. */
int svLeft(const svOpenArrayHandle array, int dimension);
int svRight(const svOpenArrayHandle array, int dimension);
int svLow(const svOpenArrayHandle array, int dimension);
int svHigh(const svOpenArrayHandle array, int dimension);
int svIncrement(const svOpenArrayHandle array, int dimension);
int svSize(const svOpenArrayHandle array, int dimension);
int svDimensions(const svOpenArrayHandle array);
int svSizeOfArray(const svOpenArrayHandle array);
void *svGetArrayPtr(const svOpenArrayHandle array);

void *svGetArrElemPtr(const svOpenArrayHandle array, int index1, ...);
void *svGetArrElemPtr1(const svOpenArrayHandle array, int index1);
void *svGetArrElemPtr2(const svOpenArrayHandle array, int index1, int index2);
void *svGetArrElemPtr3(const svOpenArrayHandle array, int index1, int index2, int index3);

void svGetBitArrElemVecVal(svBitVecVal *to, const svOpenArrayHandle array, int index1, ...);
void svGetBitArrElem1VecVal(svBitVecVal *to, const svOpenArrayHandle array, int index1);
void svGetBitArrElem2VecVal(svBitVecVal *to, const svOpenArrayHandle array, int index1, int index2);
void svGetBitArrElem3VecVal(svBitVecVal *to, const svOpenArrayHandle array, int index1, int index2, int index3);
void svPutBitArrElemVecVal(const svOpenArrayHandle array, const svBitVecVal *from, int index1, ...);
void svPutBitArrElem1VecVal(const svOpenArrayHandle array, const svBitVecVal *from, int index1);
void svPutBitArrElem2VecVal(const svOpenArrayHandle array, const svBitVecVal *from, int index1, int index2);
void svPutBitArrElem3VecVal(const svOpenArrayHandle array, const svBitVecVal *from, int index1, int index2, int index3);
svBit svGetBitArrElem(const svOpenArrayHandle array, int index1, ...);
svBit svGetBitArrElem1(const svOpenArrayHandle array, int index1);
svBit svGetBitArrElem2(const svOpenArrayHandle array, int index1, int index2);
svBit svGetBitArrElem3(const svOpenArrayHandle array, int index1, int index2, int index3);
void svPutBitArrElem(const svOpenArrayHandle array, svBit value, int index1, ...);
void svPutBitArrElem1(const svOpenArrayHandle array, svBit value, int index1);
void svPutBitArrElem2(const svOpenArrayHandle array, svBit value, int index1, int index2);
void svPutBitArrElem3(const svOpenArrayHandle array, svBit value, int index1, int index2, int index3);

void svGetLogicArrElemVecVal(svLogicVecVal *to, const svOpenArrayHandle array, int index1, ...);
void svGetLogicArrElem1VecVal(svLogicVecVal *to, const svOpenArrayHandle array, int index1);
void svGetLogicArrElem2VecVal(svLogicVecVal *to, const svOpenArrayHandle array, int index1, int index2);
void svGetLogicArrElem3VecVal(svLogicVecVal *to, const svOpenArrayHandle array, int index1, int index2, int index3);
void svPutLogicArrElemVecVal(const svOpenArrayHandle array, const svLogicVecVal *from, int index1, ...);
void svPutLogicArrElem1VecVal(const svOpenArrayHandle array, const svLogicVecVal *from, int index1);
void svPutLogicArrElem2VecVal(const svOpenArrayHandle array, const svLogicVecVal *from, int index1, int index2);
void svPutLogicArrElem3VecVal(const svOpenArrayHandle array, const svLogicVecVal *from, int index1, int index2, int index3);
svLogic svGetLogicArrElem(const svOpenArrayHandle array, int index1, ...);
svLogic svGetLogicArrElem1(const svOpenArrayHandle array, int index1);
svLogic svGetLogicArrElem2(const svOpenArrayHandle array, int index1, int index2);
svLogic svGetLogicArrElem3(const svOpenArrayHandle array, int index1, int index2, int index3);
void svPutLogicArrElem(const svOpenArrayHandle array, svLogic value, int index1, ...);
void svPutLogicArrElem1(const svOpenArrayHandle array, svLogic value, int index1);
void svPutLogicArrElem2(const svOpenArrayHandle array, svLogic value, int index1, int index2);
void svPutLogicArrElem3(const svOpenArrayHandle array, svLogic value, int index1, int index2, int index3);

/* The context of an import. */
svScope svGetScope(void);
svScope svSetScope(const svScope scope);
const char *svGetNameFromScope(const svScope scope);
svScope svGetScopeFromName(const char *name);
int svPutUserData(const svScope scope, void *key, void *data);
void *svGetUserData(const svScope scope, void *key);
int svGetCallerInfo(const char **file, int *line);
int svIsDisabledState(void);
void svAckDisabledState(void);
int svGetTime(const svScope scope, svTimeVal *time);
int svGetTimeUnit(const svScope scope, int32_t *unit);
int svGetTimePrecision(const svScope scope, int32_t *precision);

#ifdef __cplusplus
}
#endif

#endif
