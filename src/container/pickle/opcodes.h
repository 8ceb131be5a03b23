// A pickle as a sequence of instructions.
#pragma once

#include "base/cursor.h"

// How an instruction's argument is written.
typedef enum {
    ARGUMENT_INVALID,
    ARGUMENT_NONE,
    ARGUMENT_U8,
    ARGUMENT_U16,
    ARGUMENT_U32,
    ARGUMENT_U64,
    ARGUMENT_BYTES8, // a size of that many bits, then the bytes
    ARGUMENT_BYTES32,
    ARGUMENT_BYTES64,
    ARGUMENT_LINE,
    ARGUMENT_TWO_LINES
} ArgumentKind;

// Python's name, the byte, the argument.
#define PICKLE_OPCODES(X)                                                                          \
    X(MARK, '(', NONE)                                                                             \
    X(STOP, '.', NONE)                                                                             \
    X(POP, '0', NONE)                                                                              \
    X(POP_MARK, '1', NONE)                                                                         \
    X(DUP, '2', NONE)                                                                              \
    X(FLOAT, 'F', LINE)                                                                            \
    X(INT, 'I', LINE)                                                                              \
    X(BININT, 'J', U32)                                                                            \
    X(BININT1, 'K', U8)                                                                            \
    X(LONG, 'L', LINE)                                                                             \
    X(BININT2, 'M', U16)                                                                           \
    X(NONE, 'N', NONE)                                                                             \
    X(PERSID, 'P', LINE)                                                                           \
    X(BINPERSID, 'Q', NONE)                                                                        \
    X(REDUCE, 'R', NONE)                                                                           \
    X(STRING, 'S', LINE)                                                                           \
    X(BINSTRING, 'T', BYTES32)                                                                     \
    X(SHORT_BINSTRING, 'U', BYTES8)                                                                \
    X(UNICODE, 'V', LINE)                                                                          \
    X(BINUNICODE, 'X', BYTES32)                                                                    \
    X(APPEND, 'a', NONE)                                                                           \
    X(BUILD, 'b', NONE)                                                                            \
    X(GLOBAL, 'c', TWO_LINES)                                                                      \
    X(DICT, 'd', NONE)                                                                             \
    X(EMPTY_DICT, '}', NONE)                                                                       \
    X(APPENDS, 'e', NONE)                                                                          \
    X(GET, 'g', LINE)                                                                              \
    X(BINGET, 'h', U8)                                                                             \
    X(INST, 'i', TWO_LINES)                                                                        \
    X(LONG_BINGET, 'j', U32)                                                                       \
    X(LIST, 'l', NONE)                                                                             \
    X(EMPTY_LIST, ']', NONE)                                                                       \
    X(OBJ, 'o', NONE)                                                                              \
    X(PUT, 'p', LINE)                                                                              \
    X(BINPUT, 'q', U8)                                                                             \
    X(LONG_BINPUT, 'r', U32)                                                                       \
    X(SETITEM, 's', NONE)                                                                          \
    X(TUPLE, 't', NONE)                                                                            \
    X(EMPTY_TUPLE, ')', NONE)                                                                      \
    X(SETITEMS, 'u', NONE)                                                                         \
    X(BINFLOAT, 'G', U64)                                                                          \
    X(BINBYTES, 'B', BYTES32)                                                                      \
    X(SHORT_BINBYTES, 'C', BYTES8)                                                                 \
    X(PROTO, 0x80, U8)                                                                             \
    X(NEWOBJ, 0x81, NONE)                                                                          \
    X(EXT1, 0x82, U8)                                                                              \
    X(EXT2, 0x83, U16)                                                                             \
    X(EXT4, 0x84, U32)                                                                             \
    X(TUPLE1, 0x85, NONE)                                                                          \
    X(TUPLE2, 0x86, NONE)                                                                          \
    X(TUPLE3, 0x87, NONE)                                                                          \
    X(NEWTRUE, 0x88, NONE)                                                                         \
    X(NEWFALSE, 0x89, NONE)                                                                        \
    X(LONG1, 0x8a, BYTES8)                                                                         \
    X(LONG4, 0x8b, BYTES32)                                                                        \
    X(SHORT_BINUNICODE, 0x8c, BYTES8)                                                              \
    X(BINUNICODE8, 0x8d, BYTES64)                                                                  \
    X(BINBYTES8, 0x8e, BYTES64)                                                                    \
    X(EMPTY_SET, 0x8f, NONE)                                                                       \
    X(ADDITEMS, 0x90, NONE)                                                                        \
    X(FROZENSET, 0x91, NONE)                                                                       \
    X(NEWOBJ_EX, 0x92, NONE)                                                                       \
    X(STACK_GLOBAL, 0x93, NONE)                                                                    \
    X(MEMOIZE, 0x94, NONE)                                                                         \
    X(FRAME, 0x95, U64)                                                                            \
    X(BYTEARRAY8, 0x96, BYTES64)                                                                   \
    X(NEXT_BUFFER, 0x97, NONE)                                                                     \
    X(READONLY_BUFFER, 0x98, NONE)

typedef enum {
#define X(name, byte, argument) OP_##name = (byte),
    PICKLE_OPCODES(X)
#undef X
} Opcode;

#define PICKLE_HIGHEST_PROTOCOL 5

typedef struct {
    Opcode opcode;
    uint64_t number;
    Str bytes, second_line;
} Instruction;

// False at a byte that is no opcode; the cursor fails if the argument is cut off.
bool pickle_next(Cursor *cursor, Instruction *instruction);

// Protocol 0 writes bytes as a quoted Python literal, and text in "raw-unicode-escape".
Str pickle_unquote(Arena *arena, Str line);
Str pickle_unescape_text(Arena *arena, Str line);
