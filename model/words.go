package model

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// Counted writes a count and its noun, as in "3 launches".
func Counted[N int | float64](count N, noun string) string {
	whole := math.Round(float64(count))
	switch {
	case whole == 1:
	case strings.HasSuffix(noun, "ch") || strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Count.Format(whole) + " " + noun
}

// SomeOf lists the first few names, and counts the rest.
func SomeOf(names []string) string { return FirstOf(names, 3) }

// AllOf lists names as in "a, b and c".
func AllOf(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// FirstOf lists at most so many names, and counts the rest.
func FirstOf(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// ChangeText is a relative change, in words where the base is zero.
func ChangeText(base, changed float64) string {
	switch {
	case base == changed:
		return "no change"
	case base == 0 && Measured(changed):
		return "up from zero"
	}
	return Change.Format(changed/base - 1)
}

// GroupBy returns the keys in the order in which they first occur, and their items. Key says false of an item
// that is to be left out.
func GroupBy[T any, K comparable](items []T, key func(T) (K, bool)) ([]K, map[K][]T) {
	var keys []K
	groups := map[K][]T{}
	for _, item := range items {
		if k, wanted := key(item); wanted {
			if groups[k] == nil {
				keys = append(keys, k)
			}
			groups[k] = append(groups[k], item)
		}
	}
	return keys, groups
}

// First gives the first item that matches, or else the zero value.
func First[T any](items []T, matches func(T) bool) (first T) {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return items[at]
	}
	return first
}

// LargestFirst gives the keys by their falling values. Those of equal values are in their own order.
func LargestFirst[K, V cmp.Ordered](values map[K]V) []K {
	return slices.SortedFunc(maps.Keys(values), func(a, b K) int {
		return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(a, b))
	})
}

// Capital starts a text of ours with a capital letter.
func Capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// InSentence lowers the first letter of a title, unless it starts with an abbreviation such as "GPU".
func InSentence(title string) string {
	letters := []rune(title)
	if len(letters) == 0 || len(letters) > 1 && (unicode.IsUpper(letters[1]) || unicode.IsDigit(letters[1])) {
		return title
	}
	return string(unicode.ToLower(letters[0])) + string(letters[1:])
}
