// Package kernelname finds one kernel under the names that different tools give it.
package kernelname

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

var (
	// Tools differ in namespaces, casts, the spelling of literals and lambdas, and white space.
	lambdas    = regexp.MustCompile(`\{lambda\([^{}]*\)#(\d+)\}|\[lambda\([^\[\]]*\) \(instance (\d+)\)\]`)
	qualifiers = regexp.MustCompile(`(?:\w+|\(anonymous namespace\)|<unnamed>|unnamed>)::|\bconst\b|\((?:\w+::|unsigned |long )*\w+\)(-?\d)`)
	literals   = regexp.MustCompile(`\b(\d+)(?:u?l{1,2}|u)\b`)
	spellings  = strings.NewReplacer("true", "1", "false", "0", " ", "")
)

// readable undoes mangling, and takes off what ROCm appends.
func readable(name string) string {
	const examined = 8192
	name = strings.TrimSuffix(strings.TrimSuffix(name[:min(len(name), examined)], " [clone .kd]"), ".kd")
	if strings.HasPrefix(name, "_Z") {
		name = demangle.Filter(name, demangle.MaxLength(14))
	}
	return name
}

// keys gives a name's function with its template arguments, and the function alone.
func keys(name string) (instance, function string) {
	name = readable(name)
	name = literals.ReplaceAllString(qualifiers.ReplaceAllString(lambdas.ReplaceAllString(name, "lambda$1$2"), "$1"), "$1")
	// The function is the last word before the parameters, outside all brackets.
	start, depth := 0, 0
scan:
	for i, c := range name {
		switch {
		case c == '<' || c == '[':
			depth++
		case c == '>' || c == ']':
			depth--
		case c == ' ' && depth == 0:
			start = i + 1
		case c == '(' && depth == 0:
			name = name[:i]
			break scan
		}
	}
	function, _, _ = strings.Cut(name[start:], "<")
	return spellings.Replace(name[start:]), function
}

// An Index finds kernels by name.
type Index struct {
	whole, instances, functions map[string][]int
	templated                   []bool
}

// New indexes names by their place in the list.
func New(names []string) *Index {
	x := &Index{whole: map[string][]int{}, instances: map[string][]int{}, functions: map[string][]int{}}
	for i, name := range names {
		instance, function := keys(name)
		x.whole[name], x.instances[instance] = append(x.whole[name], i), append(x.instances[instance], i)
		x.functions[function], x.templated = append(x.functions[function], i), append(x.templated, instance != function)
	}
	return x
}

// Find gives the one kernel that a name can mean, or -1. Two instances of a template are never taken for each
// other, but a name that leaves the arguments out finds the only instance.
func (x *Index) Find(name string) int {
	instance, function := keys(name)
	if found := x.whole[name]; len(found) > 0 {
		return found[0]
	}
	if found := x.instances[instance]; len(found) == 1 {
		return found[0]
	}
	if found := x.functions[function]; len(found) == 1 && (instance == function || !x.templated[found[0]]) {
		return found[0]
	}
	return -1
}

var words = regexp.MustCompile(`\w+`)

// Lacks counts the words of a kernel's name that another spelling does not have. Of the overloads and the
// namesakes in other namespaces that [Index.Find] takes for one kernel, it is the one that lacks fewest.
func Lacks(spelling, name string) (count int) {
	spelling, name = readable(spelling), readable(name)
	has := map[string]int{}
	for _, word := range words.FindAllString(spelling, -1) {
		has[word]++
	}
	for _, word := range words.FindAllString(name, -1) {
		if has[word]--; has[word] < 0 {
			count++
		}
	}
	return count
}
