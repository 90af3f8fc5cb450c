package markup

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"scope/launcher/answer"
)

// Each of literalAnswers is displayed and copied exactly as it is written.
var literalAnswers = []string{
	"Take 1~2 tablets every 4~6 hours", "1~~2 or 4~~6", "~5 to ~7, ~8~9", "~~$10~~ $8", "~~~5 mg", "~~~`5",
	"2*3*4", "a*b*c", "2**3**4", "x**2 + y**2", "(1+2)*(3+4)*(5+6)", "2*-3*4", "5%*2*x", "長さ3*幅4*高さ5", "長*幅*高", "*.txt,*.md", "4111****1111****", "2 ** 3",
	"__init__", "a_1 + b_2", "1_000_000", "(a)_1 + (b)_(2)",
	"$5 and $10", "5$+3$=8$", "US$5=CA$ 7", "$5 + tax, or 6$", "$5+$ each", "$A_B+$",
	"42.", "1. 2. 2027", "1999. A\n2004. B", "3. c\n2. b\n1. a", "1) a\n1) b", "007. Bond",
	"- 5", "+ 5", "* 5", "-", "-5", "+5", ">5 mg", "> 5 mg", ">= 5", "> -5", ">$5", "x\n=\ny", "5\n-\n3",
	"[1]: 500", "a[1](2)", "f[x](y+1)", "5![2](3)", "[0, 1)", "a[1]", "[1, 2]",
	"a<b and c>d", "1<2>0", "x<ab:5>y", "1<2@3.de>4", "a&b; 5&6", `5\,000`, `\{1, 2\}`, `\\server\5`, "【5 mg†】",
	"|a|b|\n|-|-|\n|1|2|3|", "|a|b|\n|-|-|\n||x| = 5|7|",
	`$2\frac{1}{2}$`, `2$\frac12$`, `$2{\frac12}$`, `$2^10$`, `$10^-3$`, `$x^(n+1)$`, `${10^2}^3$`, `\(1~2\)`, `$x!=3$`, `\(1\)\(2\)`,
	"$$\n\\binom{4}{2}\n+ 3\n- 1\n\n> 2\n$$", "\\begin{pmatrix}1 & 2\\\\\n- 3 & 4\\end{pmatrix}",
}

func TestRender_AmbiguousNotationIsUnchanged(t *testing.T) {
	for _, source := range literalAnswers {
		if actual := strings.TrimSpace(FormatPlainText(renderMarkdown(source))); actual != source {
			t.Errorf("%q is copied as %q", source, actual)
		}
	}
}

func TestRender_PreservesValues(t *testing.T) {
	const citation = "\ue200cite\ue202turn0search0\ue201"
	for source, expected := range map[string]string{
		"**2*3*4** and *5*6*":                               "2*3*4 and 5*6",
		"**A* search**, **2*-3**, **5**kg":                  "A* search, 2*-3, 5kg",
		"**a**/**b**, **c**[1], **x**n ** 2**":              "a/b, c[1], x**n ** 2",
		"***a** b*, _c_, **d *e***":                         "a b, c, d e",
		"12\n- 5\n- 3":                                      "12\n\n- 5\n- 3",
		"- 2 eggs\n- -5 °C":                                 "• 2 eggs\n• -5 °C",
		"1\n---\n2":                                         "1\n\n---\n\n2",
		"> a\n> 5 b":                                        "a\n5 b",
		`&#045;5 &amp;lt; \&lt; &#38;gt; \*2`:               "-5 &lt; &lt; &gt; *2",
		"5[1](https://a.example) 5.[2](https://a.example)3": "5 1 5. 2 3",
		"5![a](https://a.example)":                          "5!a",
		"[a][1]\n\n[1]: https://a.example":                  "a",
		"5 " + citation + "3, 5" + citation + "3, 5 " + citation + "-3 " + citation + ".": "5 3, 5 3, 5 -3.",
		"1\r2":                          "1 2",
		"|a|b|\n|-|-|\n|$|x|=5$|7|":     "a\tb\n|x| = 5\t7",
		"> $$\n> x^2\n> $$":             "x²",
		"\\[\n5!\n\\]":                  "5!",
		`$6 \div \frac{1}{2}$`:          "6 ÷ (1/2)",
		`$\frac{1}{2}\left(x+1\right)$`: "(1/2)(x+1)",
		`${\frac{1}{2}}3$`:              "(1/2)3",
		`$\mathbf{\sqrt{2}}3$`:          "(√2)3",
		`$2^3\sqrt{x}$`:                 "2³ · √x",
		`$PV=nRT$`:                      "PV = nRT",
		`$x>=3$ and 10$^3$`:             "x >= 3 and 10³",
	} {
		if actual := FormatPlainText(renderMarkdown(source)); actual != expected {
			t.Errorf("%q is copied as %q, expected %q", source, actual, expected)
		}
	}
}

// generateExpression returns numbers joined by signs, in a way that is not also well-formed emphasis.
func generateExpression(random *rand.Rand) string {
	choose := func(choices string) string {
		fields := strings.Split(choices, ";")
		return fields[random.IntN(len(fields))]
	}
	var expression strings.Builder
	for i := range 1 + random.IntN(5) {
		if i > 0 {
			expression.WriteString(choose("~;~~;*;**;_;__;^;+;-;/;<;>;=;<=;&;:;.;,;±;×; * ; - ; + ; < ; > ; ~ ; ** ; and "))
		}
		fmt.Fprintf(&expression, choose("%d;%d;%d;%d;-%d;+%d;~%d;>%d;<%d;$%d;%d%%;%d!;(%d);[%d];x%d;%d.5"), random.IntN(1000))
	}
	return expression.String()
}

// markdownContexts pairs a format of Markdown around an expression with the format of its plain text.
var markdownContexts = [][2]string{
	{"%s", "%s"}, {"So %s.", "So %s."}, {"**Is %s so**", "Is %s so"}, {"*Is %s so*", "Is %s so"}, {"`%s`", "%s"}, {"## Is %s", "Is %s"},
	{"- Is %s", "• Is %s"}, {"9. %s\n4. a", "9. %s\n4. a"}, {"> Is %s", "Is %s"}, {"|a|\n|-|\n|%s|", "a\n%s"}, {"```\n%s\n```", "%s"},
	{"[Is %s so](https://example.org/)", "Is %s so"}, {"%s \ue200cite\ue202r0\ue201 so", "%s so"},
}

func TestRender_PreservesDigitsAndSigns(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		expression, context := generateExpression(random), markdownContexts[random.IntN(len(markdownContexts))]
		source, expected := fmt.Sprintf(context[0], expression), fmt.Sprintf(context[1], expression)
		if actual := FormatPlainText(renderMarkdown(source)); actual != expected {
			t.Fatalf("%q is copied as %q, expected %q", source, actual, expected)
		}
	}
}

// A partial rendering may omit the end of its input, but nothing before that.
func TestRenderPartial_PreservesDigitsAndSigns(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		source := "So " + generateExpression(random)
		for end := range source {
			actual := FormatPlainText(RenderPartial(source[:end], TypesetTeX))
			if missing, isPrefix := strings.CutPrefix(source[:end], actual); !isPrefix || strings.Trim(missing, " *[") != "" {
				t.Fatalf("%q is partially rendered as %q", source[:end], actual)
			}
		}
	}
}

func extractDigits(text string) string {
	scripts := []rune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉")
	return strings.Map(func(r rune) rune {
		for i, script := range scripts {
			if r == script {
				return '0' + rune(i%10)
			}
		}
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

func TestRender_RandomSyntaxPreservesDigits(t *testing.T) {
	tokens := strings.Split("$,$$,\\(,\\),\\[,\\],\\frac,\\sqrt,\\text,\\left,\\,{,},^,_,[,],(,),]:,](,!,*,**,`,~,~~,|,\n|-|\n,\n,\n\n,\t,    ,>,> ,- ,+ ,. ,# ,=,<,&,a, ,注", ",")
	random := rand.New(rand.NewPCG(7, 8))
	for range 5000 {
		var source strings.Builder
		for range random.IntN(16) {
			source.WriteString(tokens[random.IntN(len(tokens))])
			if random.IntN(2) == 0 {
				fmt.Fprint(&source, random.IntN(20))
			}
		}
		if actual := FormatPlainText(renderMarkdown(source.String())); extractDigits(actual) != extractDigits(source.String()) {
			t.Fatalf("%q is copied as %q", source.String(), actual)
		}
	}
}

func TestRender_KeepsRequestedLaTeX(t *testing.T) {
	const source = "Use $\\frac{1}{2}$ or \\(a_1 * b_2\\), 5\\% \\\\ x.\n\n$$\nx^2\n- 1\n$$"
	for _, question := range []string{"Give me the LaTeX", "as TeX?", "LaTeXで書いて"} {
		blocks := Render(answer.Answer{Text: source}, ChooseTeXMode(question))
		if FormatPlainText(blocks) != source || blocks[1].Kind != Code {
			t.Errorf("%q is answered with %q", question, describeBlocks(blocks))
		}
	}
	if ChooseTeXMode("Solve the equation in this text") != TypesetTeX {
		t.Error(`"text" was taken for a request for TeX`)
	}
}

func TestRender_NestedListMarkersAreBounded(t *testing.T) {
	source := strings.Repeat("1. ", 300) + "x"
	blocks := renderMarkdown(source)
	for _, block := range blocks {
		if len(block.Bullet) > maxBulletBytes+len(" 1.") {
			t.Errorf("a bullet has %d bytes", len(block.Bullet))
		}
	}
	if actual := FormatPlainText(blocks); extractDigits(actual) != extractDigits(source) {
		t.Errorf("the markers are copied as %q", actual)
	}
}
