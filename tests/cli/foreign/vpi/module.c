#include <stddef.h>

#include "sv_vpi_user.h"

static const char *text(vpiHandle object, int format) {
    s_vpi_value value = {format, {0}};
    vpi_get_value(object, &value);
    return value.value.str;
}

static int number(vpiHandle object) {
    s_vpi_value value = {vpiIntVal, {0}};
    vpi_get_value(object, &value);
    return value.value.integer;
}

static void put(vpiHandle object, int n, p_vpi_time delay, int mode) {
    s_vpi_value value = {vpiIntVal, {0}};
    value.value.integer = n;
    vpi_put_value(object, &value, delay, mode);
}

static vpiHandle call(void) { return vpi_handle(vpiSysTfCall, NULL); }

static vpiHandle first_argument(void) {
    vpiHandle arguments = vpi_iterate(vpiArgument, call());
    vpiHandle first = vpi_scan(arguments);
    vpi_release_handle(arguments);
    return first;
}

static void list(const char *title, int relation, vpiHandle from) {
    vpiHandle all = vpi_iterate(relation, from);
    vpi_printf("%s:", title);
    for (vpiHandle each; all && (each = vpi_scan(all));) vpi_printf(" %s", vpi_get_str(vpiName, each));
    vpi_printf("\n");
}

static PLI_INT32 walk(PLI_BYTE8 *data) {
    vpiHandle top = first_argument();
    const char *names[] = {"header.valid", "packet.bytes[2]", "packet.size", "lane[1].ID", "child.NAME", "inverse[3]"};
    list("scopes", vpiInternalScope, top);
    list("registers", vpiReg, top);
    list("members", vpiMember, vpi_handle_by_name("packet", top));
    list("ports", vpiPort, vpi_handle_by_name("tb.child", NULL));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        vpiHandle found = vpi_handle_by_name(names[i], top);
        vpi_printf("%s %s %s\n", vpi_get_str(vpiType, found), vpi_get_str(vpiFullName, found), text(found, vpiHexStrVal));
    }
    vpi_mcd_printf(1, "%d %s %.1f %d %d %d %d %d\n", vpi_handle_by_name("tb.nothing", NULL) == NULL, data, 0.5, 1, 2, 3, 4, 5);
    return 0;
}

static PLI_INT32 show(PLI_BYTE8 *data) {
    vpiHandle arguments = vpi_iterate(vpiArgument, call());
    vpi_printf("line %d:", vpi_get(vpiLineNo, call()));
    for (vpiHandle each; (each = vpi_scan(arguments));) {
        const int is_text = vpi_get(vpiConstType, each) == vpiStringConst || vpi_get(vpiConstType, each) == vpiRealConst;
        vpi_printf(" %s=%s", vpi_get_str(vpiType, each), text(each, is_text ? vpiStringVal : vpiBinStrVal));
    }
    vpi_printf("\n");
    return 0;
}

static PLI_INT32 increment(PLI_BYTE8 *data) {
    put(first_argument(), number(first_argument()) + 1, NULL, vpiNoDelay);
    return 0;
}

/* Makes each X a Z, and each Z an X. */
static PLI_INT32 swap(PLI_BYTE8 *data) {
    s_vpi_value value = {vpiVectorVal, {0}};
    vpi_get_value(first_argument(), &value);
    s_vpi_vecval swapped = {value.value.vector->aval ^ value.value.vector->bval, value.value.vector->bval};
    value.value.vector = &swapped;
    vpi_put_value(first_argument(), &value, NULL, vpiNoDelay);
    return 0;
}

static PLI_INT32 twice(PLI_BYTE8 *data) {
    put(call(), 2 * number(first_argument()), NULL, vpiNoDelay);
    return 0;
}

static PLI_INT32 half(PLI_BYTE8 *data) {
    s_vpi_value value = {vpiRealVal, {0}};
    value.value.real = number(first_argument()) / 2.0;
    vpi_put_value(call(), &value, NULL, vpiNoDelay);
    return 0;
}

static PLI_INT32 forty(PLI_BYTE8 *data) { return 40; }

static PLI_INT32 wide(PLI_BYTE8 *data) {
    s_vpi_value value = {vpiHexStrVal, {"123456789a"}};
    vpi_put_value(call(), &value, NULL, vpiNoDelay);
    return 0;
}

static void call_back(int reason, PLI_INT32 (*routine)(p_cb_data), vpiHandle object, unsigned delay) {
    s_vpi_time time = {vpiSimTime, 0, delay, 0};
    s_vpi_value value = {vpiBinStrVal, {0}};
    s_cb_data data = {reason, routine, object, &time, &value, 0, NULL};
    vpi_register_cb(&data);
}

static PLI_INT32 changed(p_cb_data data) { return vpi_printf("%u: %s\n", data->time->low, data->value->value.str); }
static PLI_INT32 ended(p_cb_data data) { return vpi_printf("the end\n"); }

static PLI_INT32 force(p_cb_data data) {
    put(data->obj, 5, NULL, vpiForceFlag);
    return 0;
}

static PLI_INT32 release(p_cb_data data) {
    put(data->obj, 0, NULL, vpiReleaseFlag);
    return 0;
}

static PLI_INT32 watch(PLI_BYTE8 *data) {
    s_vpi_time delay = {vpiSimTime, 0, 35, 0};
    call_back(cbValueChange, changed, first_argument(), 0);
    call_back(cbAfterDelay, force, first_argument(), 15);
    call_back(cbAfterDelay, release, first_argument(), 25);
    put(vpi_handle_by_name("tb.count", NULL), 8, &delay, vpiInertialDelay);
    return 0;
}

static PLI_INT32 compiled(PLI_BYTE8 *data) { return vpi_printf("compiled %s\n", vpi_get_str(vpiName, call())); }

static void set_up(void) {
    s_vpi_systf_data tasks[] = {
        {vpiSysTask, 0, "$walk", walk, NULL, NULL, "mine"},
        {vpiSysTask, 0, "$show", show, NULL, NULL, NULL},
        {vpiSysTask, 0, "$increment_by_one", increment, NULL, NULL, NULL},
        {vpiSysTask, 0, "$swap", swap, NULL, NULL, NULL},
        {vpiSysTask, 0, "$watch", watch, compiled, NULL, NULL},
        {vpiSysFunc, vpiIntFunc, "$twice", twice, NULL, NULL, NULL},
        {vpiSysFunc, vpiRealFunc, "$half", half, NULL, NULL, NULL},
        {vpiSysFunc, vpiSizedFunc, "$wide", wide, NULL, forty, NULL},
    };
    for (size_t i = 0; i < sizeof tasks / sizeof *tasks; i++) vpi_register_systf(&tasks[i]);
    call_back(cbEndOfSimulation, ended, NULL, 0);
}

void (*vlog_startup_routines[])(void) = {set_up, NULL};
