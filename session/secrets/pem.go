package secrets

import "strings"

func isKeyLine(line string) bool {
	return len(line) >= 20 && strings.Count(line, " ")*8 <= len(line) && looksRandom(line)
}

// findKeyBlocks finds a private key by its first line, its last, or the start of its body.
func (sc *scanner) findKeyBlocks() {
	for _, marker := range []string{"PRIVATE KEY", "PRIVATEKEY-", "Private-Lines", "b3BlbnNzaC1rZXk", "BADANBgkqhkiG9w0BAQEFAASC", "IBAAKCAQEA"} {
		scannedEnd := 0
		for offset := range findOccurrences(sc.normalized, normalizeConfusables(marker)) {
			before := normalizeConfusables(sc.lineBefore(offset))
			isArmorLine := strings.Contains(before, normalizeConfusables("BEGIN")) || strings.Contains(before, "end_")
			if offset >= scannedEnd && (isArmorLine || !strings.HasPrefix(marker, "PRIVATE")) {
				scannedEnd = sc.addKeyBlock(offset)
			}
		}
	}
}

// addKeyBlock adds a match for the base64 lines around marker, if there is at least one. It
// returns the offset at which it stopped.
func (sc *scanner) addKeyBlock(marker int) int {
	lineStart := func(offset int) int { return strings.LastIndexByte(sc.raw[:offset], '\n') + 1 }
	from, to := lineStart(marker), sc.lineEnd(marker)
	found := isKeyLine(sc.raw[from:to]) || isMixedCaseToken(strings.ReplaceAll(sc.raw[min(marker+18, to):to], `\n`, ""), 28)
	isLastLine := strings.Contains(sc.raw[from:marker], "END")

	mayBeShort := isLastLine
	for start := from; start > 0; mayBeShort = false {
		end := start - 1
		start = lineStart(end)
		if isKeyLine(sc.raw[start:end]) {
			from, found = start, true
		} else if !mayBeShort {
			break
		}
	}
	// A PEM block may have a few header lines before its body.
	for end, missCount := to, 0; !isLastLine && end < len(sc.raw) && missCount < 4; {
		line := sc.raw[end+1 : sc.lineEnd(end+1)]
		end += 1 + len(line)
		if found && strings.Contains(line, "KEY") && strings.Contains(line, "END") {
			to = end
			break
		}
		if isKeyLine(line) || (found && missCount == 0 && len(strings.Fields(line)) == 1) {
			to, found, missCount = end, true, 0
		} else {
			missCount++
		}
	}
	if found {
		sc.addMatch(PrivateKey, from, to)
	}
	return to
}
