package guard_test

import (
	"image"
	"testing"

	"scope/lasso"
	"scope/mask"
	"scope/session/guard"
	"scope/session/ocr/text"
)

func TestEvaluate_ApprovesImageOnlyWithAllow(t *testing.T) {
	img := &mask.Image{NRGBA: image.NewNRGBA(image.Rect(0, 0, 50, 50))}
	selection, err := mask.Apply(img, lasso.FullCoverage(img.Bounds()))
	if err != nil {
		t.Fatal(err)
	}
	box := text.Box{Rectangle: image.Rect(2, 2, 40, 12)}
	secret := text.Result{Codes: []text.Code{{Text: "WIFI:T:WPA;S:Home;P:swordfish;;", Box: box}}}
	unrecognized := text.Result{Blocks: []text.Block{{Lines: []text.Line{{Words: []text.Word{{Text: text.Unreadable, Box: box}}, Box: box}}}}}
	const secretText = "password=swordfish9"

	for name, c := range map[string]struct {
		input    guard.Input
		expected guard.Verdict
	}{
		"nothing found":                     {guard.Input{OCREnded: true}, guard.Allow},
		"OCR running":                       {guard.Input{}, guard.Pending},
		"OCR running, findings overridden":  {guard.Input{Override: guard.Override{Findings: true}}, guard.Pending},
		"OCR running, unchecked":            {guard.Input{Override: guard.Override{Unchecked: true}}, guard.Allow},
		"OCR failed":                        {guard.Input{OCREnded: true, OCRFailed: true}, guard.Block},
		"OCR failed, findings overridden":   {guard.Input{OCREnded: true, OCRFailed: true, Override: guard.Override{Findings: true}}, guard.Block},
		"secret in image":                   {guard.Input{OCREnded: true, Lines: secret}, guard.Block},
		"secret in image, unchecked":        {guard.Input{OCREnded: true, Lines: secret, Override: guard.Override{Unchecked: true}}, guard.Block},
		"secret in image, overridden":       {guard.Input{OCREnded: true, Lines: secret, Override: guard.Override{Findings: true}}, guard.Allow},
		"unrecognized text":                 {guard.Input{OCREnded: true, Lines: unrecognized}, guard.Block},
		"secret in text":                    {guard.Input{OCREnded: true, Text: secretText, Override: guard.Override{Findings: true}}, guard.Block},
		"secret in text, other text passed": {guard.Input{OCREnded: true, Text: secretText, Override: guard.Override{Text: "other"}}, guard.Block},
		"secret in text, overridden":        {guard.Input{OCREnded: true, Text: secretText, Override: guard.Override{Text: secretText}}, guard.Allow},
		"all overridden":                    {guard.Input{Lines: secret, Text: secretText, Override: guard.Override{All: true}}, guard.Allow},
	} {
		c.input.Selection = selection
		decision := guard.Evaluate(c.input)
		_, err := decision.Image.PNG()
		if decision.Verdict != c.expected || (err == nil) != (c.expected == guard.Allow) {
			t.Errorf("%s: verdict = %d and PNG error = %v, expected verdict %d", name, decision.Verdict, err, c.expected)
		}
	}
}
