package cli

import (
	"encoding/json"
	"strings"

	"scope/cmd/internal/exitcode"
	"scope/launcher/sanitize"
	"scope/launcher/usererror"
	"scope/session"
	"scope/session/ocr/text"
)

// FormatText returns the output of `scope text` for a selection whose OCR has ended. Any
// partial output is returned along with an error, which may be a warning with the status
// [exitcode.OK].
func FormatText(state session.State, asJSON bool) (string, error) {
	var output strings.Builder
	if asJSON {
		encoder := json.NewEncoder(&output)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(state.Selection.Content); err != nil {
			return "", err
		}
	} else if text := sanitize.Verbatim(state.Text()); text != "" {
		output.WriteString(text + "\n")
	}
	switch {
	case state.Selection.OCR.Error != nil:
		return output.String(), state.Selection.OCR.Error
	case state.Selection.Content.Doubtful:
		advice := &usererror.Error{Cause: text.LowConfidenceAdvice, Fix: `Or have the model read it: scope search IMAGE -q "Write out the text."`}
		return output.String(), exitcode.Error{Status: exitcode.OK, Cause: advice}
	}
	return output.String(), nil
}
