package markup

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"scope/launcher/answer"
	"scope/launcher/sanitize"
)

func renderMarkdown(text string) []Block {
	return Render(answer.RawAnswer{Text: text}.Sanitize(), TypesetTeX)
}

// describeBlocks formats each block as its kind, depth, bullet, language, alignments and markup.
func describeBlocks(blocks []Block) (lines []string) {
	for _, b := range blocks {
		line := fmt.Sprintf("%d %d%s%s%v", b.Kind, b.Depth, b.Bullet, b.Language, b.Columns)
		for _, text := range collectTexts(b) {
			line += " " + text.Markup
		}
		lines = append(lines, line)
	}
	return lines
}

func collectTexts(b Block) []Text { return append(slices.Concat(b.Rows...), b.Parts...) }

const sampleMarkdown = "# Title\n\n*a* **b** ~~d~~ [e](https://example.org/)\n\n3. one\n   - two\n\n> quoted\n\n```sh\nx < y\n```\n\n" +
	"|h|i|\n|-|-:|\n|v|1<br>2|\n\n---\n\n<div>&</div>"

func TestRender_BlockKinds(t *testing.T) {
	actual := describeBlocks(renderMarkdown(sampleMarkdown))
	expected := []string{
		"1 0[] Title",
		"0 0[] <i>a</i> <b>b</b> ~~d~~ e" + fmt.Sprintf(citationMarkup, "[1]"),
		"0 13.[] one", "0 2•[] two", "2 0[] quoted", "4 0sh[] x &lt; y", "5 0[0 2] h i v 1\n2", "6 0[]", "0 0[] &lt;div&gt;&amp;&lt;/div&gt;",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("actual   %q\nexpected %q", actual, expected)
	}
}

func TestFormatPlainText_AllBlockKinds(t *testing.T) {
	const expected = "Title\n\na b ~~d~~ e\n\n3. one\n  • two\n\nquoted\n\nx < y\n\nh\ti\nv\t1 2\n\n---\n\n<div>&</div>"
	if actual := FormatPlainText(renderMarkdown(sampleMarkdown)); actual != expected {
		t.Errorf("plain text = %q", actual)
	}
}

func TestRender_CitationByteRanges(t *testing.T) {
	actual := renderMarkdown("é & [a](https://example.org/) [b](https://example.net/) [c](file:///) [1]")[0].Parts[0].Citations
	if expected := []Citation{{6, 9, 1}, {11, 14, 2}}; !slices.Equal(actual, expected) {
		t.Errorf("citations = %v, expected %v", actual, expected)
	}
}

func TestRender_CodeIsCopiedAsDisplayed(t *testing.T) {
	long := strings.Repeat("word ", 900) + "\n" + strings.Repeat("字", 1500) + strings.Repeat("\nline", 900)
	for code, expected := range map[string]string{
		"r\u200bm\u00a0-i\u00ad \ufeffa\u3164\ufe0f\u200d \n\n": "rm -i a",
		"\techo $a^2$ \\(x\\) **注意：**価格":                        "\techo $a^2$ \\(x\\) **注意：**価格",
		long: long,
	} {
		if actual := renderMarkdown("```\n" + code + "\n```")[0].PlainText(); actual != expected {
			t.Errorf("%.80q is copied as %.80q", code, actual)
		}
	}
}

func TestRender_KeepsRequiredJoiners(t *testing.T) {
	const text = "می\u200cخواهم 👩\u200d💻 ❤\ufe0f"
	if actual := FormatPlainText(renderMarkdown(text + " a\u200db")); actual != text+" ab" {
		t.Errorf("plain text = %q", actual)
	}
}

func TestRender_ScriptsWithoutSpaces(t *testing.T) {
	unbroken := strings.Repeat("ภาษาไทย日本語", 40)
	for text, expected := range map[string]string{
		"**注意：**価格と**税**": "<b>注意：</b>価格と<b>税</b>",
		"これは**「重要」**です":   "これは<b>「重要」</b>です",
		"**価格：**100円":     "<b>価格：</b>100円",
		"**50%**です。**次**": "<b>50%</b>です。<b>次</b>",
		unbroken:          unbroken,
	} {
		if actual := renderMarkdown(text)[0].Parts[0].Markup; actual != expected {
			t.Errorf("%q: markup = %q, expected %q", text, actual, expected)
		}
	}
}

func TestRender_TeXFormulas(t *testing.T) {
	for text, expected := range map[string]string{
		`$$x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}$$`:    "x = (−b ± √(b² − 4ac))/(2a)",
		"\\[\nE\n=\nmc^2\n\\]":                          "E = mc²",
		`\(a_1 * b_2 * c\) and $x$, $\pi r^{2}$`:        "a₁ * b₂ * c and x, π r²",
		`$\frac{1}{2}mv^2$, $\frac{a}{b}^2$, $\sqrt2x$`: "(1/2)mv², (a/b)², √(2)x",
		`$3\,\text{km-long} \times 10^{-3}$`:            "3 km-long × 10⁻³",
		`$e^{i\pi}$ at $90^\circ$`:                      "e^(iπ) at 90°",
		// These are left as they were written.
		`$\begin{matrix}a_1 \\ b_1\end{matrix}$ $x^{2$`:  `$\begin{matrix}a_1 \\ b_1\end{matrix}$ $x^{2$`,
		"$5 or $10, $5-$10, 5$/10$, $MY_HOME/$USER, $$$": "$5 or $10, $5-$10, 5$/10$, $MY_HOME/$USER, $$$",
		"`$x^2$` \\[note\\] \\$x^2\\$":                   "$x^2$ [note] $x^2$",
		"Set $MY_DIR:$ and $A_B/$.":                      "Set $MY_DIR:$ and $A_B/$.",
	} {
		if actual := FormatPlainText(renderMarkdown(text)); actual != expected {
			t.Errorf("%s: actual %q, expected %q", text, actual, expected)
		}
	}
	if blocks := renderMarkdown("$$a^2$$\n\nSo $$a^2$$"); blocks[0].Kind != Formula || blocks[1].Kind != Paragraph {
		t.Errorf("blocks = %q, expected a formula and a paragraph", describeBlocks(blocks))
	}
}

func TestRenderPartial_HidesDelimiters(t *testing.T) {
	const complete = "It is **very bold** and `code`, says [a page](https://example.org/a).\n- item\n\n|h|i|\n|-|-|\n|v|w|\n\n```\nls\n```\n"
	for end := range len(complete) {
		blocks := RenderPartial(complete[:end], TypesetTeX)
		if text := FormatPlainText(blocks); strings.ContainsAny(text, "*`[]|:") || (len(blocks) > 0 && blocks[0].Kind != Paragraph) {
			t.Errorf("%q is rendered as %q", complete[:end], describeBlocks(blocks))
		}
	}
}

func TestRender_TruncatesAtMaxLabels(t *testing.T) {
	if blocks := renderMarkdown(strings.Repeat("a\n\n", 5000)); len(blocks) != maxLabels+1 || blocks[maxLabels].PlainText() != "…" {
		t.Errorf("%d blocks, expected %d and an ellipsis", len(blocks), maxLabels)
	}
}

func FuzzRender(f *testing.F) {
	for _, seed := range []string{
		`<span size="99999">x</span> <a href="file:///">y</a>`, "&#x1b;[2J &#x202e; &lt;b&gt;", "![i](https://example.org/i.png) <https://example.org>",
		"<!-- open", "<script>\nx\n</script>", "|a|b|\n|-|-|\n|`<`|**>**|", strings.Repeat("> - ", 50) + "x", strings.Repeat("*a ", 50) + strings.Repeat("b* ", 50),
	} {
		f.Add(seed)
	}
	for _, unit := range []string{"[a", "W", "字", "*a* ", "|a", "a\n", "\u0301", "$x^2$ ", `\(`, `$\frac{`, "[a](http://a.b)", "[](http://a.b)"} {
		for _, start := range []string{"", "```\n", "|a|\n|-|\n|"} {
			f.Add(start + strings.Repeat(unit, maxInputBytes/len(unit)/2))
		}
	}
	f.Fuzz(checkBlocks)
}

func checkBlocks(t *testing.T, text string) {
	for _, blocks := range [][]Block{renderMarkdown(text), RenderPartial(text, TypesetTeX), RenderPartial(text, KeepTeX)} {
		labelCount := 0
		for _, block := range blocks {
			for _, text := range collectTexts(block) {
				labelCount++
				checkOnlyAllowedTags(t, text.Markup)
				if len(text.Plain) > maxLabelBytes+len("…") || len(text.Citations) > maxCitations {
					t.Fatalf("a label has %d bytes and %d citations", len(text.Plain), len(text.Citations))
				}
			}
		}
		if labelCount > maxLabels+1 {
			t.Fatalf("%d labels, expected at most %d", labelCount, maxLabels+1)
		}
	}
}

func checkOnlyAllowedTags(t *testing.T, markup string) {
	allowedTags := []string{strings.TrimSuffix(fmt.Sprintf(citationMarkup, ""), "</span>")}
	for _, tag := range styleTags {
		allowedTags = append(allowedTags, tag[0])
	}
	for decoder := xml.NewDecoder(strings.NewReader("<b>" + markup + "</b>")); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatalf("%q is malformed: %v", markup, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			tag := "<" + token.Name.Local
			for _, attribute := range token.Attr {
				tag += fmt.Sprintf(" %s=%q", attribute.Name.Local, attribute.Value)
			}
			if !slices.Contains(allowedTags, tag+">") {
				t.Fatalf("%q has the tag %v", markup, token)
			}
		case xml.CharData:
			if text := string(token); sanitize.Text(text, len(text)) != text {
				t.Fatalf("%q contains unsanitized text", markup)
			}
		}
	}
}

func TestIsRightToLeft_UsesFirstStrongCharacter(t *testing.T) {
	for text, expected := range map[string]bool{"": false, "1. שלום, Go": true, "«مرحبا»": true, "Go שלום": false, "地図": false} {
		if actual := IsRightToLeft(text); actual != expected {
			t.Errorf("IsRightToLeft(%q) = %t", text, actual)
		}
	}
}

// The fuzzer rarely generates these tokens by itself.
func TestRender_RandomSyntaxProducesOnlyAllowedTags(t *testing.T) {
	tokens := strings.Split("$,$$,\\(,\\),\\[,\\],\\frac,\\sqrt,\\text,\\left,\\,{,},^,_,[,],](http://a.b),*,**,`,```,~~,|,|-|,\n,\n\n,\t,    ,> ,- ,# ,<,&lt;,a,2, ,注,：,\u200d", ",")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		for range random.IntN(24) {
			text.WriteString(tokens[random.IntN(len(tokens))])
		}
		checkBlocks(t, text.String())
	}
}
