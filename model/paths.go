package model

import (
	"slices"
	"strings"
)

// PathSeparator stands between the scopes of a path.
const PathSeparator = " › "

// WithoutNumbers gives the same text for names that differ only in their numbers.
func WithoutNumbers(name string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, name)
}

// JoinPaths writes paths that differ only in numbers as one, such as "forward › Block_0 … Block_11 › norm".
func JoinPaths(paths [][]string) string {
	var levels []string
	for depth := 0; ; depth++ {
		var names []string
		for _, path := range paths {
			if depth < len(path) {
				names = append(names, shortScope(path[depth]))
			}
		}
		slices.SortFunc(names, CompareNames)
		switch names = slices.Compact(names); {
		case len(names) == 0:
			return strings.Join(levels, PathSeparator)
		case len(names) > 2:
			levels = append(levels, names[0]+" … "+names[len(names)-1])
		default:
			levels = append(levels, strings.Join(names, ", "))
		}
	}
}

// shortScope leaves whole a place that is told by the work on each side, whose names are short already.
func shortScope(name string) string {
	if (strings.HasPrefix(name, "after ") || strings.HasPrefix(name, "before ")) && len(name) < 4*longestName {
		return name
	}
	return ShortName(name)
}
