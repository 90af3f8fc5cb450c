// Package guard decides whether a selection may leave the machine.
//
// [Evaluate] is the only constructor of an [ApprovedImage], and every way out
// of the machine accepts only that type, so no caller can skip the decision.
// It is a pure function, which trusts its caller to report the OCR result and
// the user's overrides truthfully. Package secrets has the detection rules.
package guard

import (
	"scope/mask"
	"scope/session/ocr/layout"
	"scope/session/ocr/text"
	"scope/session/secrets"
)

// An Override is what the user has chosen to send in spite of the guard. Only
// a dedicated control, or --allow-secrets, may set a field.
type Override struct {
	// Unchecked allows an image whose OCR is incomplete or has unrecognized text.
	Unchecked bool
	// Findings allows the secrets and the unrecognized text in the image.
	Findings bool
	// Text is one [Input.Text] that is allowed as it is.
	Text string
	// All allows everything.
	All bool
}

// An Input is all that the decision depends on.
type Input struct {
	Selection mask.Selection
	// Text is what the user has typed to go with the image.
	Text string
	// Lines holds the whole of each line that Selection touches, and its neighbors.
	Lines text.Result
	// OCREnded is set once OCR has returned, and OCRFailed if it returned an error.
	OCREnded, OCRFailed bool
	Override            Override
}

// A Verdict is the outcome of a decision.
type Verdict int

// The verdicts.
const (
	Block   Verdict = iota // until the user erases the findings, or overrides
	Pending                // until OCR has ended
	Allow
)

// A Decision is the result of [Evaluate].
type Decision struct {
	Verdict Verdict
	// Findings is the reason for Block. It is empty if the reason is that OCR failed.
	Findings secrets.Findings
	// Image is valid only if Verdict is Allow.
	Image ApprovedImage
}

// An ApprovedImage is a selection that the guard has allowed to leave.
type ApprovedImage struct{ selection mask.Selection }

// Selection returns the approved pixels.
func (a ApprovedImage) Selection() mask.Selection { return a.selection }

// PNG returns the file to send. It fails for the zero value.
func (a ApprovedImage) PNG() ([]byte, error) { return a.selection.PNG() }

// Evaluate decides whether input.Selection may leave, with input.Text.
func Evaluate(input Input) Decision {
	override := input.Override
	if !override.All {
		if !input.OCREnded && !override.Unchecked {
			return Decision{Verdict: Pending}
		}
		if findings := collectFindings(input); len(findings.Kinds) > 0 {
			return Decision{Verdict: Block, Findings: findings}
		}
		if input.OCRFailed && !override.Unchecked {
			return Decision{Verdict: Block}
		}
	}
	return Decision{Verdict: Allow, Image: ApprovedImage{input.Selection}}
}

// collectFindings returns the findings that input.Override does not cover.
func collectFindings(input Input) secrets.Findings {
	lines, userText, coverage := input.Lines, input.Text, input.Selection.Coverage()
	if input.Override.Findings {
		lines = text.Result{}
	}
	if userText == input.Override.Text {
		userText = ""
	}
	findings := secrets.Find(lines, coverage, userText)
	if !input.Override.Unchecked {
		findings.AddUnrecognized(layout.FindUnrecognizedLines(lines, coverage.Without(findings.Boxes...)))
	}
	if userText == "" {
		findings.Question = input.Text
	}
	return findings
}
