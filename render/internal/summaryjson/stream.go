package summaryjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// A stream writes indented JSON with only one element of its long lists in memory at a time.
type stream struct {
	w   io.Writer
	err error
}

// A list is a field of an object whose elements are made as they are written.
type list struct {
	key     string
	length  int
	element func(i int) (value any, lists []list)
}

func listOf[T any](key string, items []T, element func(T) (any, []list)) list {
	return list{key, len(items), func(i int) (any, []list) { return element(items[i]) }}
}

// flat makes elements that have no long lists of their own.
func flat[From, To any](convert func(From) To) func(From) (any, []list) {
	return func(item From) (any, []list) { return convert(item), nil }
}

func (s *stream) write(text []byte) {
	if s.err == nil {
		_, s.err = s.w.Write(text)
	}
}

// value writes a value at a depth of nesting. The fields that lists name, in their order, must be nil in it.
func (s *stream) value(value any, lists []list, depth int) {
	if s.err != nil {
		return
	}
	var encoded bytes.Buffer
	encoder, indent := json.NewEncoder(&encoded), strings.Repeat(" ", depth)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, " ")
	s.err = encoder.Encode(value)
	rest := bytes.TrimSuffix(encoded.Bytes(), []byte("\n"))
	for _, l := range lists {
		// No string holds a raw line break, so this is the object's own field.
		field := fmt.Sprintf("\n%s %q: ", indent, l.key)
		before, after, found := bytes.Cut(rest, []byte(field+"null"))
		if !found && s.err == nil {
			s.err = fmt.Errorf("summary.json has no place for its %s", l.key)
		}
		s.write(before)
		s.write([]byte(field + "["))
		for i := range l.length {
			if i > 0 {
				s.write([]byte(","))
			}
			s.write([]byte("\n  " + indent))
			element, inner := l.element(i)
			s.value(element, inner, depth+2)
		}
		if l.length > 0 {
			s.write([]byte("\n " + indent))
		}
		s.write([]byte("]"))
		rest = after
	}
	s.write(rest)
}
