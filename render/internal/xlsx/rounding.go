package xlsx

import (
	"math"
	"strconv"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// An exception is a style for the values between two bounds, which their column's format would round to a falsehood.
// A format could hold such conditions itself, but not every program that reads workbooks knows them.
type exception struct {
	above, below float64
	// style is the cell's XML from the end of its name to the end of its style.
	style string
}

// exceptions keep a sign off what shows as zero, and −100% off a change that leaves something.
func (b *workbook) exceptions(column view.Column, f columnFormat) (all []exception) {
	style := func(format string) string { return `" s="` + strconv.Itoa(b.style(styleKey{format: format})) + `"` }
	if sections := strings.Split(f.format, ";"); len(sections) == 3 {
		digits, isPercent := strings.CutSuffix(sections[2], "%")
		_, decimals, _ := strings.Cut(digits, ".")
		least := 0.5 * math.Pow10(-len(decimals)) * f.divisor
		if isPercent {
			least /= 100
		}
		all = append(all, exception{-least, least, style(sections[2] + ";" + sections[2])})
	}
	if column.Unit == model.Change {
		all = append(all, exception{-1, -0.9995, style("0.000%")})
	}
	return all
}

// styleOf gives a number's style, which is the usual one but for the exceptions.
func (c *bodyColumn) styleOf(value float64, usual string) string {
	for _, e := range c.exceptions {
		if e.above < value && value < e.below {
			return e.style
		}
	}
	return usual
}
