package vm

import (
	"embed"
	"fmt"
	"strings"
)

var (
	//go:embed programs/*.vm
	programs embed.FS
	//go:embed cl/machine.cl
	machineSource string
	//go:embed cl/scalar.cl
	scalarSource string
	//go:embed cl/compiled.cl
	compiledSource string
	//go:embed cl/stack.cl
	stackSource string
	//go:embed cl/lanes.cl
	lanesSource string
	//go:embed cl/wide.cl
	wideSource string
	//go:embed cl/tuned.cl
	tunedSource string
	//go:embed cl/native.cl
	nativeSource string
)

// Builtins returns the text of each built-in program by its name.
func Builtins() map[string]string {
	texts := map[string]string{}
	entries, _ := programs.ReadDir("programs") // embedded files cannot fail to read
	for _, entry := range entries {
		text, _ := programs.ReadFile("programs/" + entry.Name())
		texts[strings.TrimSuffix(entry.Name(), ".vm")] = string(text)
	}
	return texts
}

// StackSource returns the OpenCL C of the interpreters that run stack code as it is.
func StackSource() string { return machine() + scalarSource + stackSource }

// CompiledSource returns the OpenCL C of a kernel around the functions that a program was translated to.
func CompiledSource(functions string) string {
	return machine() + scalarSource + "#if WIDE\n" + lanesSource + wideSource + "#endif\n" +
		strings.Replace(compiledSource, "// The host puts the translated program here.", functions, 1)
}

// TunedSource returns the OpenCL C of the interpreter of register code.
func TunedSource() string { return machine() + lanesSource + tunedSource }

// NativeSource returns the OpenCL C of a hand-written kernel for each built-in program.
func NativeSource() string { return nativeSource }

// machine is what all interpreters share, with the opcodes taken from the one table.
func machine() string {
	var b strings.Builder
	for op := IAdd; op.valid(); op++ {
		fmt.Fprintf(&b, "#define OP_%s %d\n", op, op)
	}
	fmt.Fprintf(&b, "#define STACK_WORDS %d\n", StackWords)
	return b.String() + machineSource
}
