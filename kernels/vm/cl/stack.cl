// The interpreters that run stack code as it is. The host picks one by defining
// VARIANT_GLOBAL, VARIANT_PRIVATE, VARIANT_PARALLEL or VARIANT_LOCAL, and GROUP.
// The verifier has proved jumps and stack use, so only calls check the stack.

#if defined(VARIANT_GLOBAL) || defined(VARIANT_PRIVATE)
#define CODE_SPACE __global const
#else
#define CODE_SPACE __constant
#endif

#ifdef VARIANT_GLOBAL
#define STACK_SPACE __global
#else
#define STACK_SPACE __private
#endif

#ifdef VARIANT_LOCAL
// A work-group's own stretch of each heap. Other indices go to global memory.
typedef struct {
    int values[3][GROUP];
    uchar written[3][GROUP];
} Tile;
#define TILE_PARAMETER , __local Tile *tile, uint tileStart
#define TILE_ARGUMENT , &tile, tileStart
#else
#define TILE_PARAMETER
#define TILE_ARGUMENT
#endif

#define MACHINE_ARGUMENTS heap0, heap1, heap2, status, printed, size, items, budget, codeWords, frameWords

// These expand inside run. Arithmetic is unsigned where it has to wrap.
#define TOP stack[sp - 1]
#define BINARY(type, result) { type a = as_##type(stack[--sp]), b = as_##type(TOP); TOP = (result); continue; }
#define FAIL(overBudget) { report(status, item, at, overBudget); return false; }
#define SPEND(cost) {                                                    \
    if ((left -= (cost)) < 0) FAIL(1)                                    \
    if (left < poll) {                                                   \
        if (overtaken(status, item)) return false;                       \
        poll = left - POLL_WORDS;                                        \
    }                                                                    \
}
#define JUMP_IF(condition) {                                             \
    int target = code[pc++];                                             \
    if (condition) {                                                     \
        if (target <= at) SPEND(pc - target)                             \
        pc = target;                                                     \
    }                                                                    \
    continue;                                                            \
}

// Runs one work item, and returns whether it reached HALT.
INLINE bool run(MACHINE_PARAMETERS, CODE_SPACE int *code, STACK_SPACE int *stack, int item TILE_PARAMETER) {
    int pc = 0, sp = 0, fp = 0, left = budget, poll = budget;
    for (;;) {
        int at = pc, heap = WHOLE_HEAP, value = 0;
        uint index = 0;
        bool store = false;
        // Heap instructions break, to share the access below. All others continue.
        switch (code[pc++]) {
        case OP_IADD: BINARY(uint, a + b)
        case OP_ISUB: BINARY(uint, a - b)
        case OP_IMUL: BINARY(uint, a * b)
        case OP_IDIV:
            if (stack[sp - 2] == 0) FAIL(0)
            BINARY(int, b == -1 ? as_int(0u - as_uint(a)) : a / b)
        case OP_ILT: BINARY(int, a < b)
        case OP_IEQ: BINARY(int, a == b)
        case OP_FADD: BINARY(float, float_bits(a + b))
        case OP_FSUB: BINARY(float, float_bits(a - b))
        case OP_FMUL: BINARY(float, float_bits(a * b))
        case OP_FDIV: BINARY(float, float_bits(a / b))
        case OP_FLT: BINARY(float, a < b)
        case OP_FEQ: BINARY(float, a == b)
        case OP_I2F: TOP = as_int((float)TOP); continue;
        case OP_F2I: TOP = truncate_float(as_float(TOP)); continue;
        case OP_LSHIFT: TOP = as_uint(TOP) << 1; continue;
        case OP_RSHIFT: TOP >>= 1; continue;
        case OP_BR: JUMP_IF(true)
        case OP_BRT: JUMP_IF(stack[--sp] == 1)
        case OP_BRF: JUMP_IF(stack[--sp] == 0)
        case OP_ICONST:
        case OP_FCONST: stack[sp++] = code[pc++]; continue;
        case OP_ICONST1: stack[sp++] = 1; continue;
        case OP_THREAD_ID: stack[sp++] = item; continue;
        case OP_LOAD: stack[sp++] = stack[fp + code[pc++]]; continue;
        case OP_STORE: stack[fp + code[pc++]] = stack[--sp]; continue;
        case OP_DUP: stack[sp] = TOP; sp++; continue;
        case OP_POP: sp--; continue;
        case OP_PRINT: print_value(status, printed, item, stack[--sp]); continue;
        case OP_CALL:
            if (sp + 3 + frameWords > STACK_WORDS) FAIL(0)
            SPEND(codeWords)
            stack[sp++] = code[pc + 1];
            stack[sp++] = fp;
            stack[sp++] = pc + 2;
            fp = sp - 1;
            pc = code[pc];
            continue;
        case OP_RET:
            value = TOP;
            pc = stack[fp];
            sp = fp - 2 - stack[fp - 2];
            fp = stack[fp - 1];
            stack[sp++] = value;
            continue;
        case OP_GLOAD: index = code[pc++]; break;
        case OP_GLOAD_INDEXED: index = (uint)code[pc++] + stack[--sp]; break;
        case OP_PARALLEL_GLOAD_INDEXED: heap = code[pc++]; index = stack[--sp]; break;
        case OP_GSTORE: store = true; value = stack[--sp]; index = code[pc++]; break;
        case OP_GSTORE_INDEXED: store = true; value = stack[--sp]; index = (uint)code[pc++] + stack[--sp]; break;
        case OP_PARALLEL_GSTORE_INDEXED: store = true; value = stack[--sp]; heap = code[pc++]; index = stack[--sp]; break;
        default: return true;
        }
        if (!locate(&heap, &index, size)) FAIL(0)
#ifdef VARIANT_LOCAL
        uint offset = index - tileStart;
        if (offset < GROUP) {
            if (store) {
                tile->values[heap][offset] = value;
                tile->written[heap][offset] = 1;
            } else {
                stack[sp++] = tile->values[heap][offset];
            }
            continue;
        }
#endif
        if (store) HEAP(heap)[index] = value;
        else stack[sp++] = HEAP(heap)[index];
    }
}

#if defined(VARIANT_GLOBAL)

__kernel void interpret(MACHINE_PARAMETERS, CODE_SPACE int *code, __global int *stack) {
    for (int item = 0; item < items && run(MACHINE_ARGUMENTS, code, stack, item); item++) {}
}

#elif defined(VARIANT_PRIVATE)

__kernel void interpret(MACHINE_PARAMETERS, CODE_SPACE int *code) {
    int stack[STACK_WORDS];
    for (int item = 0; item < items && run(MACHINE_ARGUMENTS, code, stack, item); item++) {}
}

#elif defined(VARIANT_PARALLEL)

__kernel void interpret(MACHINE_PARAMETERS, CODE_SPACE int *code) {
    int stack[STACK_WORDS];
    int item = get_global_id(0);
    if (item < items) run(MACHINE_ARGUMENTS, code, stack, item);
}

#elif defined(VARIANT_LOCAL)

// reads has a bit for each heap that the program may read. Only words written in
// the tile go back: a work item of another group may have written the others.
__kernel void interpret(MACHINE_PARAMETERS, CODE_SPACE int *code, int reads) {
    __local Tile tile;
    int stack[STACK_WORDS];
    int item = get_global_id(0), offset = get_local_id(0);
    uint tileStart = item - offset;
    for (int heap = 0; heap < 3; heap++) {
        if (item < size && (reads >> heap & 1)) tile.values[heap][offset] = HEAP(heap)[item];
        tile.written[heap][offset] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < items) run(MACHINE_ARGUMENTS, code, stack, item TILE_ARGUMENT);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int heap = 0; heap < 3; heap++) {
        if (tile.written[heap][offset]) HEAP(heap)[item] = tile.values[heap][offset];
    }
}

#endif
