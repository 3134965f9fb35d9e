package page

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/pulsereport/pulsereport/templates"
)

// A Document is the whole page.
type Document struct {
	Headline string
	// Badge is the verdict beside the headline, and Tone its colour as for an [Item].
	Badge, Tone string
	Lead        string
	// Revisions are the labels that have a colour, in order.
	Revisions []string
	// Alerts stand right below the headline.
	Alerts []Item
	// Timed is set if there are times, whose unit the reader can choose.
	Timed bool
	// Phases give the toggles their titles.
	Phases []Option
	// Controls are offered on each card whose variants differ by them.
	Controls []Control
	// Chapters start with the one that the headline stands in.
	Chapters []*Chapter
	Subjects Subjects
}

// Write renders the page as one file that needs no network.
func (d *Document) Write(w io.Writer) error {
	d.arrange()
	index, details, err := d.Subjects.encode()
	if err != nil {
		return err
	}
	script := templates.Script()
	layout, err := template.New("page").Funcs(template.FuncMap{"cardData": cardData,
		"address": address}).Parse(templates.Page())
	if err != nil {
		return err
	}
	// The scripts go in as whole elements: the policy names them by hash, so not a byte may change.
	return layout.Execute(w, map[string]any{
		"Document":       d,
		"SubjectIndex":   index,
		"SubjectDetails": details,
		"Policy":         fmt.Sprintf("default-src 'none'; script-src %s %s; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'", hash(templates.ECharts()), hash(script)),
		"Style":          template.CSS(templates.Style()),
		"Scripts": template.HTML(`<script type="text/plain" id="echarts-source">` + templates.ECharts() +
			"</script>\n" + `<script type="module">` + script + "</script>"),
	})
}

func hash(script string) string {
	sum := sha256.Sum256([]byte(script))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// cardData is safe inside a script element, because encoding/json escapes "<", ">" and "&".
func cardData(card *Card) (template.JS, error) {
	type variant struct {
		When    When `json:"when"`
		Content int  `json:"content"`
	}
	var data struct {
		Controls []Control         `json:"controls"`
		Variants []variant         `json:"variants"`
		Contents []json.RawMessage `json:"contents"`
	}
	data.Controls = card.Controls
	for _, v := range card.Variants {
		content, err := json.Marshal(v.Content)
		if err != nil {
			return "", fmt.Errorf("view %s: %w", card.ID, err)
		}
		at := slices.IndexFunc(data.Contents, func(other json.RawMessage) bool { return slices.Equal(other, content) })
		if at < 0 {
			at, data.Contents = len(data.Contents), append(data.Contents, content)
		}
		data.Variants = append(data.Variants, variant{v.When, at})
	}
	encoded, err := json.Marshal(data)
	return template.JS(encoded), err
}
