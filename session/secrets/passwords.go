package secrets

import "strings"

// addPassword adds a match for the value at offset, unless it is code, prose or a placeholder.
func (sc *scanner) addPassword(label, labelEnd, offset int, sep separator, class labelClass) {
	line, _, _ := strings.Cut(sc.textAfter(offset), "\n")
	first := line[:lengthWhile(line, isVisible)]
	before := sc.lineBefore(label)
	name := strings.ToLower(sc.raw[label:labelEnd])
	if strings.IndexAny(line, `"'“‘`) == 0 {
		isArgument := strings.HasSuffix(before, "-") || name == "by" || strings.HasSuffix(sc.raw[:offset], "is ")
		if sep != separatorSpace || isArgument || looksLikePassword(strings.Trim(first, quotes+",;)")) {
			sc.addQuoted(offset, line)
		}
		return
	}
	if sc.raw[offset-1] == '>' {
		first = first[:lengthUntil(first, "<")]
	}
	word := strings.TrimRight(first, ".,;:!?)"+quotes)
	phrase := extractPhrase(line)
	isSentence := class == labelPassphrase && sep != separatorSpace && isSentencePassphrase(phrase)
	if (len(first) < 3 && !isSentence) || isPlaceholder(first) {
		return
	}

	// The value extends to the end of the line only if no other setting shares that line.
	extendsToLineEnd := isSentence || (sep != separatorSpace && (class == labelPassphrase || sep != separatorTight || startsLine(before)) && isPhrase(phrase))
	var isSecret bool
	switch {
	case name == "pin":
		isSecret = sep != separatorSpace && len(word) >= 4 && countBytes(word, isDigit) == len(word)
	case sep == separatorSpace && (name == "pass" || name == "pwd"): // a verb, or a command
		isSecret = strings.HasSuffix(before, "--") && looksLikePassword(word)
	case sep == separatorSpace:
		isOption := strings.HasSuffix(before, "--") || name == "requirepass" || (name == "password" && strings.Contains(before, "login "))
		isSecret = looksLikePassword(word) || (isOption && first[0] != '-' && !isCommonWord(word) && (containsByte(word, isLower) || containsByte(word, isDigit)))
	case name == "pass" && !strings.HasSuffix(before, "_"): // a test runner's result
		isSecret = looksLikePassword(word) && !strings.HasPrefix(word, "Test")
	case sep == separatorTight && sc.raw[offset-1] != ':':
		isArgument := strings.Contains(before, "(") && strings.ContainsAny(first, ",)")
		isSecret = !isArgument || looksLikePassword(word)
	default:
		isPlain := extendsToLineEnd && name != "passwd" && len(phrase) >= 6 && !strings.ContainsAny(phrase, "_.,;(") && (sep == separatorColon || phrase != first)
		isSecret = isPlain || (len(word) >= 4 && strings.ContainsAny(word, "0123456789!@#$%^&*+"))
	}
	if !isSecret {
		return
	}
	end := offset + tokenLength(sc.raw[offset:])
	if extendsToLineEnd && phrase != first {
		end = max(end, offset+len(extractPhrase(sc.raw[offset:sc.lineEnd(offset)])))
	}
	sc.addMatch(Password, offset, end)
	// A repetition of the value lacks the characters that follow it here.
	sc.values = append(sc.values, match{Password, offset, offset + lengthUntil(first, ";&")})
}

// startsLine reports whether the text before a label is empty, apart from a prefix of grep or of a log.
func startsLine(before string) bool {
	before = strings.TrimRight(before, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-")
	return !containsByte(before[strings.LastIndexAny(before, ":|")+1:], isLetter)
}

// isSentencePassphrase reports whether phrase is a sentence that starts with an article or a
// pronoun, which isPhrase would reject.
func isSentencePassphrase(phrase string) bool {
	const minWordCount = 4
	words := strings.Fields(strings.ToLower(phrase))
	return len(words) >= minWordCount && isOneOf(words[0], "a an the i my we") && !strings.Contains(phrase, "passphrase")
}

// addQuoted adds a match from offset to the closing quote, or else to the end of the line.
func (sc *scanner) addQuoted(offset int, line string) {
	inside := strings.TrimLeft(line, quotes)
	value := strings.TrimSpace(inside[:lengthUntil(inside, getClosingQuotes(line))])
	isEmpty := strings.HasPrefix(line, `""`) || strings.HasPrefix(line, `''`)
	// The quote may close a prompt, as in input("Password: ").
	closesPrompt := strings.Count(sc.lineBefore(offset), line[:1])%2 == 1 && strings.IndexAny(inside, "),; +") == 0
	if isEmpty || closesPrompt || len(value) < 3 || isPlaceholder(value) || strings.HasSuffix(value, ":") {
		return
	}
	start := offset + len(line) - len(inside)
	rest := sc.raw[start:sc.lineEnd(start)]
	length := strings.LastIndexAny(rest[:min(lengthUntil(rest, line[:1])+1, len(rest))], quotes)
	if length < 0 {
		length = len(rest) + sc.continuationLength(start+len(rest))
	}
	sc.addMatch(Password, start, start+length)
}

// getClosingQuotes returns the quotes that may end a quoted value. An apostrophe does not end one in double quotes.
func getClosingQuotes(quoted string) string {
	if strings.IndexAny(quoted, `"“`) == 0 {
		return `"“”`
	}
	return quotes
}

// extractPhrase returns a line up to a comment, an option or the next setting.
func extractPhrase(line string) string {
	end := 0
	for from, to := range findRuns(line, isVisible) {
		word := line[from:to]
		if from > 0 && (word == "#" || word == "//" || strings.HasPrefix(word, "--") || strings.Contains(word, "=")) {
			break
		}
		end = to
	}
	return line[:end]
}

// isPhrase distinguishes a passphrase from a sentence about one, by its first word.
func isPhrase(phrase string) bool {
	first, _, _ := strings.Cut(phrase, " ")
	return !isCommonWord(strings.TrimRight(first, ".,;:"))
}

func isCommonWord(word string) bool {
	return isOneOf(strings.ToLower(word), `a an the at is was not no must should may can cannot will please enter type use if or and
		to for from of in on this that it you see same sorry permission authentication access failed incorrect invalid wrong expired
		changed updated unchanged too minimum maximum new await lambda forgot reset show hide confirm retype option flag`)
}

// looksLikePassword is the stricter test for a word that only white space separates from its label, as in prose.
func looksLikePassword(word string) bool {
	const minLength = 8
	isPlainNumber := !containsByte(word, isLetter)
	return len(word) >= minLength && !isPlainNumber && !isPlaceholder(word) && !strings.ContainsAny(word, "=/([") &&
		(looksRandom(word) || (containsByte(word, isDigit) && !strings.ContainsAny(word, "_.:")))
}

// isPlaceholder reports whether value is a variable, a template, a masked field, a call, a path or an example.
func isPlaceholder(value string) bool {
	value = strings.Trim(value, quotes+",; ")
	lower := strings.ToLower(value)
	name := lower[:lengthWhile(lower, func(c byte) bool { return isLower(c) || c == '_' || c == '.' || c == '-' })]
	rest := lower[len(name):]
	isAllName := len(strings.TrimRight(rest, ").:?")) == 0
	switch {
	case value == "":
		return true
	case strings.IndexAny(value, "<{[%*•●/~\\$") == 0 || strings.HasPrefix(value, ".."):
		// A generated password may start with any of these.
		bare := strings.Trim(value, "<>{}[]()%*$")
		return !looksRandom(bare) || strings.Contains(bare, "_") || strings.HasPrefix(value, "${")
	case strings.Contains(lower, "xxxx") || strings.HasPrefix(lower, "xxx") || strings.Contains(value, "****"):
		return true
	case len(name) > 2 && strings.IndexAny(rest, "([") == 0 && !looksRandom(value):
		return true
	case !isAllName:
		return false
	}
	for part := range strings.FieldsSeq("passw your example redacted removed changeme change_me change-me replace placeholder") {
		if strings.Contains(name, part) {
			return true
		}
	}
	return strings.Contains(strings.Trim(name, "."), ".") || isOneOf(strings.Trim(name, "."),
		"none null nil true false undefined string str bytes text varchar required optional hidden empty unset yes no pass pwd secret todo")
}
