// The part of Verilator's interface that a harness needs for ports, time, arguments and traces, over fud3's simulator.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cinttypes>
#include <cmath>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

extern "C" {
int fud3_model_new(void* const* members, const char* (*argument)(void* owner, int position), void* owner);
void fud3_model_delete(int model);
int fud3_model_eval(int model, uint64_t time);
int fud3_model_final(int model);
uint64_t fud3_model_next_time(int model);
int fud3_trace_open(const char* path);
void fud3_trace_dump(int trace, int model, uint64_t time);
void fud3_trace_flush(int trace);
void fud3_trace_close(int trace);
void fud3_finish(void);
const char* fud3_argument(int position);
void fud3_make_folder(const char* path);
}

// An older harness tells the time by defining this.
double sc_time_stamp() __attribute__((weak));

#define VERILATOR_PRODUCT "fud3"
#define VERILATOR_VERSION "5.000"
#define VERILATOR_VERSION_INTEGER 5000000

#ifndef VM_TRACE
#define VM_TRACE 0
#endif
#ifndef VM_COVERAGE
#define VM_COVERAGE 0
#endif
#ifndef VL_PRINTF
#define VL_PRINTF printf
#endif
#define VL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define VL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define VL_ULL(number) number##ULL
#define VL_PRI64 "l"
#define VL_ATTR_UNUSED __attribute__((unused))
#define VL_MT_SAFE
#define VL_MT_UNSAFE
#define VL_WORDS_I(bits) (((bits) + 31) / 32)

using CData = uint8_t;
using SData = uint16_t;
using IData = uint32_t;
using QData = uint64_t;
using EData = uint32_t;
using WData = EData;
using WDataInP = const WData*;
using WDataOutP = WData*;
using vluint8_t = uint8_t;
using vluint16_t = uint16_t;
using vluint32_t = uint32_t;
using vluint64_t = uint64_t;
using vlsint8_t = int8_t;
using vlsint16_t = int16_t;
using vlsint32_t = int32_t;
using vlsint64_t = int64_t;

// A port of more than 64 bits, least significant word first.
template <std::size_t Words>
struct VlWide {
    EData m_storage[Words];

    operator WDataOutP() { return m_storage; }
    operator WDataInP() const { return m_storage; }
    WDataOutP data() { return m_storage; }
    WDataInP data() const { return m_storage; }
    EData& at(std::size_t index) { return m_storage[index]; }
    const EData& at(std::size_t index) const { return m_storage[index]; }
    static constexpr std::size_t size() { return Words; }
    bool operator==(const VlWide& other) const { return std::equal(m_storage, m_storage + Words, other.m_storage); }
    bool operator!=(const VlWide& other) const { return !(*this == other); }
};

template <typename Element, std::size_t Length>
using VlUnpacked = std::array<Element, Length>;

class VerilatedContext {
  public:
    VerilatedContext() {
        for (int position = 0; fud3_argument(position); ++position) m_arguments.push_back(fud3_argument(position));
        current() = this;
    }
    virtual ~VerilatedContext() {
        if (current() == this) current() = nullptr;
    }

    // The context that was made or chosen last.
    static VerilatedContext*& current() {
        static VerilatedContext* context = nullptr;
        return context;
    }

    void commandArgs(int count, const char* const* words) { m_arguments.assign(words, words + count); }
    void commandArgsAdd(int count, const char* const* words) {
        m_arguments.insert(m_arguments.end(), words, words + count);
    }
    const char* commandArgsPlusMatch(const char* prefix) const {
        const std::string wanted = std::string("+") + prefix;
        const auto matches = [&](const std::string& word) { return word.compare(0, wanted.size(), wanted) == 0; };
        const auto found = std::find_if(m_arguments.begin(), m_arguments.end(), matches);
        return found == m_arguments.end() ? "" : found->c_str();
    }

    uint64_t time() const { return m_time == 0 && sc_time_stamp ? static_cast<uint64_t>(sc_time_stamp()) : m_time; }
    void time(uint64_t ticks) { m_time = ticks; }
    void timeInc(uint64_t ticks) { m_time += ticks; }
    int timeunit() const { return m_unit; }
    int timeprecision() const { return m_precision; }

    bool gotFinish() const { return m_finished; }
    void gotFinish(bool finished) {
        m_finished = finished;
        if (finished) fud3_finish();
    }
    bool gotError() const { return m_failed; }
    void gotError(bool failed) { m_failed = failed; }
    int errorCount() const { return m_failed; }
    bool fatalOnError() const { return m_fatal; }
    void fatalOnError(bool fatal) { m_fatal = fatal; }

    // These tune Verilator, and mean nothing here.
    void traceEverOn(bool) {}
    void debug(int) {}
    void randReset(int) {}
    void randSeed(int) {}
    void threads(unsigned) {}
    void assertOn(bool) {}
    void calcUnusedSigs(bool) {}
    void fatalOnVpiError(bool) {}
    void quiet(bool) {}
    void statsPrintSummary() {}
    void internalsDump() const {}

  private:
    friend class VerilatedModel;
    std::vector<std::string> m_arguments;
    uint64_t m_time = 0;
    int m_unit = -12;
    int m_precision = -12;
    bool m_finished = false;
    bool m_failed = false;
    bool m_fatal = true;
};

// The same for a harness that makes no context of its own.
struct Verilated {
    static VerilatedContext* defaultContextp() {
        static VerilatedContext context;
        return &context;
    }
    static VerilatedContext* threadContextp() {
        return VerilatedContext::current() ? VerilatedContext::current() : defaultContextp();
    }
    static void threadContextp(VerilatedContext* context) { VerilatedContext::current() = context; }

    static void commandArgs(int count, const char* const* words) { threadContextp()->commandArgs(count, words); }
    static void commandArgsAdd(int count, const char* const* words) { threadContextp()->commandArgsAdd(count, words); }
    static const char* commandArgsPlusMatch(const char* prefix) {
        return threadContextp()->commandArgsPlusMatch(prefix);
    }
    static uint64_t time() { return threadContextp()->time(); }
    static void time(uint64_t ticks) { threadContextp()->time(ticks); }
    static void timeInc(uint64_t ticks) { threadContextp()->timeInc(ticks); }
    static bool gotFinish() { return threadContextp()->gotFinish(); }
    static void gotFinish(bool finished) { threadContextp()->gotFinish(finished); }
    static bool gotError() { return threadContextp()->gotError(); }
    static void gotError(bool failed) { threadContextp()->gotError(failed); }
    static void fatalOnError(bool fatal) { threadContextp()->fatalOnError(fatal); }
    static void flushCall() { std::fflush(nullptr); }
    static void runFlushCallbacks() { flushCall(); }
    static void mkdir(const char* folder) { fud3_make_folder(folder); }
    static const char* productName() { return VERILATOR_PRODUCT; }
    static const char* productVersion() { return VERILATOR_VERSION; }

    static void traceEverOn(bool) {}
    static void debug(int) {}
    static void randReset(int) {}
    static void randSeed(int) {}
    static void assertOn(bool) {}
    static void calcUnusedSigs(bool) {}
    static void internalsDump() {}
    static void runExitCallbacks() {}
};

// A waveform, as FST if its name ends in `.fst` and otherwise as VCD.
class VerilatedTraceBaseC {
  public:
    VerilatedTraceBaseC() = default;
    VerilatedTraceBaseC(const VerilatedTraceBaseC&) = delete;
    virtual ~VerilatedTraceBaseC() { close(); }

    bool isOpen() const { return m_trace >= 0; }
    void open(const char* path) {
        if (!isOpen()) m_trace = fud3_trace_open(path);
    }
    void close() {
        if (isOpen()) fud3_trace_close(m_trace);
        m_trace = -1;
    }
    void flush() {
        if (isOpen()) fud3_trace_flush(m_trace);
    }
    void dump(uint64_t time) {
        if (isOpen() && m_model >= 0) fud3_trace_dump(m_trace, m_model, time);
    }

    // A trace has every signal, in the design's own precision.
    void dumpvars(int, const std::string&) {}
    void set_time_unit(const std::string&) {}
    void set_time_resolution(const std::string&) {}
    VerilatedTraceBaseC* spTrace() { return this; }

  private:
    friend class VerilatedModel;
    int m_trace = -1;
    int m_model = -1;
};

class VerilatedModel {
  public:
    VerilatedModel(const VerilatedModel&) = delete;
    virtual ~VerilatedModel() { fud3_model_delete(m_model); }

    void eval() { conclude(fud3_model_eval(m_model, m_context->time())); }
    void eval_step() { eval(); }
    void eval_end_step() {}
    void final() { conclude(fud3_model_final(m_model)); }
    bool eventsPending() { return nextTimeSlot() != UINT64_MAX; }
    uint64_t nextTimeSlot() { return fud3_model_next_time(m_model); }
    void trace(VerilatedTraceBaseC* waveform, int /* levels */, int /* options */ = 0) { waveform->m_model = m_model; }

    VerilatedContext* contextp() const { return m_context; }
    const char* name() const { return m_name.c_str(); }
    const char* hierName() const { return name(); }
    virtual const char* modelName() const = 0;
    unsigned threads() const { return 1; }

  protected:
    VerilatedModel(VerilatedContext* context, const char* instance, int unit, int precision)
        : m_context(context ? context : Verilated::threadContextp()), m_name(instance) {
        m_context->m_unit = unit;
        m_context->m_precision = precision;
    }

    void connect(void* const* members) { m_model = fud3_model_new(members, argument, m_context); }

  private:
    static const char* argument(void* context, int position) {
        const std::vector<std::string>& words = static_cast<VerilatedContext*>(context)->m_arguments;
        return static_cast<std::size_t>(position) < words.size() ? words[position].c_str() : nullptr;
    }

    // As in Verilator, a failure ends the program unless the harness has said otherwise.
    void conclude(int status) {
        const int finished = 1, failed = 2;
        if (status & (finished | failed)) m_context->m_finished = true;
        if ((status & failed) && !m_context->m_failed) {
            m_context->m_failed = true;
            if (m_context->m_fatal) std::exit(1);
        }
    }

    VerilatedContext* m_context;
    std::string m_name;
    int m_model = -1;
};
