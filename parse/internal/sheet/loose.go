package sheet

// DecimalMark gives the decimal mark that a number shows for certain, or 0.
func DecimalMark(cell string) byte {
	if mark, certain := decimalMarkOf(cell); certain && numeral.MatchString(cell) {
		return mark
	}
	return 0
}

// ParseNumber is like [Table.Parse], for a reader that splits its own cells and knows their decimal mark.
func ParseNumber(cell string, mark byte) (float64, error) { return (&Table{decimal: mark}).Parse(cell) }
