package xlsx

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/render/internal/view"
	"github.com/xuri/excelize/v2"
)

// A body is the rows below a sheet's header. They go straight into the archive: the library would hold
// each sheet's whole XML in memory, and takes several times as long over a cell.
type body struct {
	at      cells
	columns []bodyColumn
	// wrapped is the style of a text that takes several lines.
	wrapped int
}

type bodyColumn struct {
	divisor, width float64
	style          int
	// formula has # for the number of the row.
	formula    string
	exceptions []exception
}

// insertInto writes a sheet's XML with the body after its header row.
func (b *body) insertInto(w io.Writer, sheet []byte) error {
	const rowEnd = "</row>"
	cut := 0
	for range b.at.headerRow {
		cut += bytes.Index(sheet[cut:], []byte(rowEnd)) + len(rowEnd)
	}
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.Write(sheet[:cut])
	opening, styles := make([]string, len(b.columns)), make([]string, len(b.columns))
	for i, column := range b.columns {
		opening[i], styles[i] = `<c r="`+columnName(i), styleAttribute(column.style)
	}
	wrapped, long := styleAttribute(b.wrapped), b.at.rowCount() > longSheet
	var row, number []byte
	next := 0
	open := func(column int) []byte {
		follows := column == next
		if next = column + 1; follows && long {
			return append(row, "<c"...)
		}
		return append(append(append(row, opening[column]...), number...), '"')
	}
	// A column's text often repeats from row to row, and is then escaped and measured once.
	texts := make([]textCell, len(b.columns))
	index := b.at.headerRow
	for values := range b.at.rows() {
		index++
		row, number, next = row[:0], strconv.AppendInt(number[:0], int64(index), 10), 0
		lines := 1
		for i := range b.columns {
			column := &b.columns[i]
			switch value := values[i].(type) {
			case string:
				if value == "" {
					continue
				}
				text := &texts[i]
				if text.value != value {
					text.set(value, column.width, styles[i], wrapped)
				}
				row, lines = append(open(i), text.xml...), max(lines, text.lines)
			case float64:
				if model.Measured(value) && !math.IsInf(value, 0) {
					row = append(open(i), column.styleOf(value, styles[i])...)
					row = column.appendNumber(row, value, number)
				}
			}
		}
		_, _ = out.Write(append(append(out.AvailableBuffer(), `<row r="`...), number...))
		if lines > 1 {
			_, _ = out.WriteString(`" customHeight="1" ht="` + strconv.Itoa(min(lines, mostLines)*lineHeight))
		}
		_, _ = out.WriteString(`">`)
		row = append(row, rowEnd...)
		_, _ = out.Write(row)
	}
	_, _ = out.Write(sheet[cut:])
	return out.Flush()
}

// longSheet is the number of rows past which a cell that follows its neighbour goes without its name, as the format
// allows. The names are half of the compressed sheet.
const longSheet = 10_000

func styleAttribute(style int) string { return ` s="` + strconv.Itoa(style) + `"` }

// A textCell is a text with its XML from the style on, and the lines that it takes.
type textCell struct {
	value string
	xml   []byte
	lines int
}

func (c *textCell) set(value string, width float64, style, wrapped string) {
	c.value, c.lines = value, 1
	if len(value)+2 >= int(width) || strings.Contains(value, "\n") {
		style, c.lines = wrapped, wrappedLines(value, width)
	}
	c.xml = appendText(append(c.xml[:0], style...), value)
}

// mostLines bounds the height of a row.
const mostLines = 12

func (c *bodyColumn) appendNumber(cell []byte, value float64, row []byte) []byte {
	cell = append(cell, '>')
	if c.formula != "" {
		formula := strings.ReplaceAll(c.formula, "#", string(row))
		cell = append(appendEscaped(append(cell, "<f>"...), formula), "</f>"...)
	}
	cell = append(cell, "<v>"...)
	return append(appendQuotient(cell, value, c.divisor), "</v></c>"...)
}

// appendQuotient writes value ÷ divisor in its shortest form.
func appendQuotient(cell []byte, value, divisor float64) []byte {
	quotient := value / divisor
	switch {
	case quotient == math.Trunc(quotient) && math.Abs(quotient) < 1e15:
		return strconv.AppendInt(cell, int64(quotient), 10)
	case divisor == 1e3 && value == math.Trunc(value) && value > 0 && value < 1e15:
		// Most cells of a long sheet are whole nanoseconds shown as microseconds, which need no search for digits.
		cell = append(strconv.AppendInt(cell, int64(value)/1000, 10), '.')
		for rest := int64(value) % 1000; rest > 0; rest = rest % 100 * 10 {
			cell = append(cell, byte('0'+rest/100))
		}
		return cell
	}
	return strconv.AppendFloat(cell, quotient, 'G', -1, 64)
}

// hexEscape is how the format writes characters that XML lacks, so the same text in a name needs escaping.
var hexEscape = regexp.MustCompile(`^_x[0-9A-Fa-f]{4}_`)

// appendText stores a string, which no program takes for a formula.
func appendText(cell []byte, text string) []byte {
	if len(text) > excelize.TotalCellChars {
		units := utf16.Encode([]rune(text))
		text = string(utf16.Decode(units[:min(len(units), excelize.TotalCellChars)]))
	}
	cell = append(cell, ` t="inlineStr"><is><t`...)
	if strings.TrimSpace(text) != text {
		cell = append(cell, ` xml:space="preserve"`...)
	}
	cell = append(cell, '>')
	for at := strings.Index(text, "_x"); at >= 0; at = strings.Index(text, "_x") {
		if cell = appendEscaped(cell, text[:at+1]); hexEscape.MatchString(text[at:]) {
			cell = append(cell, "x005F_"...)
		}
		text = text[at+1:]
	}
	return append(appendEscaped(cell, text), "</t></is></c>"...)
}

func appendEscaped(into []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '<' || r == '>' || r == '&' }) {
		return append(into, text...)
	}
	buffer := bytes.NewBuffer(into)
	_ = xml.EscapeText(buffer, []byte(text)) // a buffer takes everything
	return buffer.Bytes()
}

// An exception is a style for the values between two bounds, which their column's format would round to a falsehood.
// A format could hold such conditions itself, but not every program that reads workbooks knows them.
type exception struct {
	above, below float64
	// style is a [styleAttribute].
	style string
}

// exceptions keep a sign off what shows as zero, and −100% off a change that leaves something.
func (b *workbook) exceptions(column view.Column, f columnFormat) (all []exception) {
	style := func(format string) string { return styleAttribute(b.style(styleKey{format: format})) }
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
