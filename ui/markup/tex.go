package markup

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const maxFormulaBytes = 1000

// convertTeX converts simple TeX to one line of Unicode text. It returns false for any
// unsupported command or ambiguous notation, since a partial conversion could change the value.
func convertTeX(tex string) (string, bool) {
	if len(tex) > maxFormulaBytes {
		return "", false
	}
	p := texParser{input: tex}
	text := p.readSequence()
	return text, !p.failed && p.input == "" && text != ""
}

// A texParser is a recursive descent parser whose methods consume input and return Unicode text.
// A parameter named before is the output that precedes that text.
type texParser struct {
	input  string
	failed bool
}

// readSequence reads atoms up to a closing brace or the end of the input.
func (p *texParser) readSequence() string {
	var text strings.Builder
	for p.input != "" && p.input[0] != '}' && !p.failed {
		text.WriteString(p.readAtom(text.String()))
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// readArgument reads a group, a command or one character.
func (p *texParser) readArgument() string {
	p.input = strings.TrimLeft(p.input, " \n")
	rest, isGroup := strings.CutPrefix(p.input, "{")
	if !isGroup {
		return p.readAtom("")
	}
	p.input = rest
	text := p.readSequence()
	rest, closed := strings.CutPrefix(p.input, "}")
	p.input = rest
	p.failed = p.failed || !closed
	return text
}

// readAtom reads one group, command, script, relation or character.
func (p *texParser) readAtom(before string) string {
	if strings.HasPrefix(p.input, "{") {
		return p.readGroup(before)
	}
	r, size := utf8.DecodeRuneInString(p.input)
	p.input = p.input[size:]
	switch r {
	case '\\':
		return p.readCommand(before)
	case '^':
		return p.readScript(before, "^", "0123456789+−=()abcdefghijklmnoprstuvwxyzT∘′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ°′")
	case '_':
		return p.readScript(before, "_", "0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")
	case '-':
		return "−"
	case '~':
		p.failed = p.failed || startsWithDigit(p.input) // a range or an approximation, not TeX's space
		return " "
	case '=', '<', '>':
		rest := strings.TrimLeft(p.input, "=<>")
		relation := string(r) + strings.TrimSuffix(p.input, rest)
		p.input = rest
		p.failed = p.failed || strings.HasSuffix(before, "!") // n!=1 is either a factorial or an inequality
		return " " + relation + " "
	case '&', '}', utf8.RuneError:
		p.failed = true
	}
	return string(r)
}

func (p *texParser) readCommand(before string) string {
	length := strings.IndexFunc(p.input+" ", func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
	name := p.input[:min(max(1, length), len(p.input))]
	p.input = p.input[len(name):]
	switch name {
	case "frac", "dfrac", "tfrac":
		return p.readFraction(before)
	case "sqrt":
		return p.readRoot(before)
	case "text", "textrm", "textbf", "mathrm", "operatorname":
		return p.readTextGroup(before)
	case "mathbf", "mathit", "boxed":
		return p.readGroup(before)
	case "mathbb":
		return p.lookUpSymbol("mathbb" + p.readArgument())
	case "left", "right":
		p.input = strings.TrimPrefix(p.input, ".")
		return ""
	case "big", "Big", "displaystyle", "!":
		return ""
	case ",", ";", ":", " ", "quad", "qquad":
		return " "
	case "{", "}", "%", "$", "&", "#", "_":
		return name
	case "sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "log", "ln", "exp", "lim", "min", "max", "det", "gcd":
		if endsInWord(before) {
			return " " + name
		}
		return name
	}
	return p.lookUpSymbol(name)
}

// readTextGroup reads the argument of a command such as \text, in which spaces and hyphens are literal.
func (p *texParser) readTextGroup(before string) string {
	group, rest, closed := strings.Cut(p.input, "}")
	literal, opened := strings.CutPrefix(group, "{")
	if !opened || !closed || strings.ContainsAny(literal, `\{^_~`) {
		return p.readGroup(before)
	}
	p.input = rest
	return literal
}

func (p *texParser) lookUpSymbol(name string) string {
	symbol, known := texSymbols()[name]
	p.failed = p.failed || !known
	return symbol
}

// readGroup reads a group and drops its braces. It parenthesizes a fraction or a root that is adjacent to another factor.
func (p *texParser) readGroup(before string) string {
	text := p.readArgument()
	p.failed = p.failed || (endsInDigit(before) && startsWithDigit(text))
	if strings.ContainsAny(text, "/√∛∜") && (endsInFactor(before) || p.isFactorNext()) {
		return "(" + text + ")"
	}
	return text
}

// readScript reads the argument of sign, which is ^ or _, and maps its runes from one alphabet to the other.
func (p *texParser) readScript(before, sign, from, to string) string {
	p.input = strings.TrimLeft(p.input, " \n")
	// In 2^10, 10^-3 and x^(n+1), TeX would take only one character as the script, although the author meant more.
	isAmbiguous := unbracedScriptPattern().MatchString(p.input)
	text := convertScript(p.readArgument(), sign, from, to)
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(before))
	p.failed = p.failed || isAmbiguous || strings.ContainsRune(to, last) // {x^2}^3 is not x²³
	return text
}

var unbracedScriptPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d[.,]?\d|[-+][\w\\(]|\(|[A-Za-z]{3})`) })

func (p *texParser) readFraction(before string) string {
	numerator := parenthesizeOperand(p.readArgument())
	denominator := parenthesizeOperand(p.readArgument())
	p.failed = p.failed || (endsInDigit(before) && isNumber(numerator) && isNumber(denominator)) // a mixed number is not a product
	if endsInFactor(before) || p.isFactorNext() {
		return "(" + numerator + "/" + denominator + ")"
	}
	return numerator + "/" + denominator
}

func (p *texParser) readRoot(before string) string {
	sign := "√"
	if strings.HasPrefix(p.input, "[") {
		degree, rest, _ := strings.Cut(p.input[1:], "]")
		p.input = rest
		sign = p.lookUpSymbol("root" + degree)
	}
	if last, _ := utf8.DecodeLastRuneInString(before); unicode.In(last, unicode.No, unicode.Lm) { // 2³√x is not a cube root
		sign = " · " + sign
	}
	radicand := p.readArgument()
	if utf8.RuneCountInString(radicand) > 1 && !isNumber(radicand) || p.isFactorNext() {
		return sign + "(" + radicand + ")"
	}
	return sign + radicand
}

// isFactorNext reports whether the remaining input could be misread as part of a denominator or a radicand.
func (p *texParser) isFactorNext() bool {
	return !termEndPattern().MatchString(p.input)
}

var termEndPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*($|[-+=<>)\]}]|[.,]($|\D)|\\(right[^.]|(approx|pm|leq?|geq?|quad)\b))`)
})

// endsInFactor reports whether the end of before could be misread as applying to a numerator alone.
func endsInFactor(before string) bool {
	last, size := utf8.DecodeLastRuneInString(strings.TrimSpace(before))
	return size > 0 && !strings.ContainsRune("+−±∓=<>≤≥≠≈≡→⇒⇔×·([{,:", last)
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

func endsInDigit(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSpace(text))
	return unicode.IsDigit(last)
}

func endsInWord(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return isWordRune(last)
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789.") == "" }

// parenthesizeOperand returns text in parentheses, unless it is a number or one symbol with its scripts.
func parenthesizeOperand(text string) string {
	base := strings.TrimRightFunc(text, func(r rune) bool { return unicode.In(r, unicode.No, unicode.Lm) })
	if isNumber(base) || utf8.RuneCountInString(base) == 1 {
		return text
	}
	return "(" + text + ")"
}

// convertScript maps text to superscript or subscript runes. If a rune has no such form, it returns sign and text in parentheses.
func convertScript(text, sign, from, to string) string {
	baseRunes, scriptRunes := []rune(from), []rune(to)
	var result []rune
	for _, r := range strings.ReplaceAll(text, " ", "") {
		i := slices.Index(baseRunes, r)
		if i < 0 {
			return sign + "(" + text + ")"
		}
		result = append(result, scriptRunes[i])
	}
	return string(result)
}

// texSymbols maps command names to their Unicode text. Binary operators include surrounding spaces.
var texSymbols = sync.OnceValue(func() map[string]string {
	const letters = `alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ
		nu ν xi ξ pi π rho ρ sigma σ tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω
		Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Phi Φ Psi Ψ Omega Ω
		mathbbN ℕ mathbbZ ℤ mathbbQ ℚ mathbbR ℝ mathbbC ℂ root3 ∛ root4 ∜
		infty ∞ partial ∂ nabla ∇ hbar ℏ ell ℓ sum ∑ prod ∏ int ∫ oint ∮ forall ∀ exists ∃ emptyset ∅ neg ¬ angle ∠
		circ ∘ degree ° prime ′ dots … ldots … cdots ⋯ langle ⟨ rangle ⟩ lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ pm ± mp ∓ | ‖`
	const operators = `times × cdot · div ÷ le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ equiv ≡ sim ∼ propto ∝ ll ≪ gg ≫
		to → rightarrow → leftarrow ← Rightarrow ⇒ implies ⇒ Leftrightarrow ⇔ iff ⇔ mapsto ↦ mid ∣ perp ⊥ parallel ∥
		in ∈ notin ∉ subset ⊂ subseteq ⊆ cup ∪ cap ∩ land ∧ lor ∨`
	symbolsByName := map[string]string{}
	for pair := range slices.Chunk(strings.Fields(letters), 2) {
		symbolsByName[pair[0]] = pair[1]
	}
	for pair := range slices.Chunk(strings.Fields(operators), 2) {
		symbolsByName[pair[0]] = " " + pair[1] + " "
	}
	return symbolsByName
})
