package compare

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pulsereport/pulsereport/model"
)

// A writtenUnit is the unit in which the user wrote a limit. Its size is 0 if there was none, as in +10%.
type writtenUnit struct {
	symbol string
	size   float64
}

var binaryUnits = []writtenUnit{{"B", 1}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}, {"TiB", 1 << 40}}

// symbolOf spells a unit of [limitUnits] as the outputs do.
func symbolOf(written string) string {
	symbols := []string{"ns", "ms", "s", "B", "kB", "MB", "GB", "TB", "KiB", "MiB", "GiB", "TiB", "mJ", "J"}
	if at := slices.IndexFunc(symbols, func(symbol string) bool { return strings.EqualFold(symbol, written) }); at >= 0 {
		return symbols[at]
	}
	return "µs"
}

// figures writes a value and its limit in the user's unit, with digits enough to tell them apart.
func (b *Budget) figures(value, limit float64) (valueText, limitText string) {
	unit := b.measure.Unit
	write := func(amount float64) string {
		if b.written.size == 0 || b.relative {
			return b.amountText(amount)
		}
		return model.Count.Format(amount/b.written.size) + " " + b.written.symbol
	}
	valueText, limitText = write(value), write(limit)
	if withoutZeros(valueText) != withoutZeros(limitText) || math.Abs(value-limit) <= tolerance*limit {
		return valueText, limitText
	}
	number, symbol, _ := strings.Cut(limitText, " ")
	size := limitUnits[unit][strings.ToLower(symbol)]
	if size == 0 || number == "0" {
		size, symbol = 1, strings.TrimPrefix(unit.Format(1), "1")
	}
	decimals := max(0, int(math.Ceil(-math.Log10(math.Abs(value-limit)/size))))
	exactly := func(amount float64) string {
		return strings.TrimSpace(strconv.FormatFloat(amount/size, 'f', decimals, 64) + " " + strings.TrimSpace(symbol))
	}
	return exactly(value), exactly(limit)
}

// withoutZeros turns "4.00 µs" into "4 µs".
func withoutZeros(amount string) string {
	number, symbol, _ := strings.Cut(amount, " ")
	if strings.Contains(number, ".") {
		number = strings.TrimRight(strings.TrimRight(number, "0"), ".")
	}
	return strings.TrimSpace(number + " " + symbol)
}

// amountText writes an amount in a unit that suits its size, counting in 1,024s if the user did.
func (b *Budget) amountText(amount float64) string {
	if !strings.HasSuffix(b.written.symbol, "iB") {
		return b.measure.Unit.Format(amount)
	}
	unit := binaryUnits[0]
	for _, larger := range binaryUnits {
		if amount >= larger.size {
			unit = larger
		}
	}
	return model.Count.Format(amount/unit.size) + " " + unit.symbol
}

// excess words how far a value lies beyond its limit, as in "over by 4 µs, 0.1%".
func (b *Budget) excess(value, limit float64) string {
	side, by := "over", math.Abs(value-limit)
	if value < limit {
		side = "under"
	}
	text := side + " by " + withoutZeros(b.amountText(by))
	if limit <= 0 {
		return text
	}
	if share := model.Share.Format(by / limit); share != "0%" {
		return text + ", " + share
	}
	return text + ", less than 0.1%"
}
