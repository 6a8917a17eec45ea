# shellcheck shell=bash
# Compiles or links the C of a design: cc.sh MODE CC CXX ARGUMENT... A file to compile comes last.
mode=$1 cc=$2 cxx=$3
shift 3
common=(-O2 -fPIC -pthread)

case $mode in
  c++) exec "$cxx" "${common[@]}" -x c++ -c "$@" ;;
  c)
    # Verilator compiles a `.c` file as C++, and some that were written for it need that.
    if messages=$("$cc" "${common[@]}" -c "$@" 2>&1); then
      printf '%s' "$messages" >&2
    elif ! grep -qE 'extern "C"|::|include *(<[a-z_]+>|.verilated)' -- "${!#}" ||
      ! "$cxx" "${common[@]}" -x c++ -c "$@" 2> /dev/null; then
      printf '%s\n' "$messages" >&2
      exit 1
    fi
    ;;
  link)
    command -v "$cxx" > /dev/null || cxx=$cc
    # The design's own functions come before those of the C library that have the same names.
    exec "$cxx" -shared -pthread -Wl,-Bsymbolic-functions "$@" -lm
    ;;
esac
