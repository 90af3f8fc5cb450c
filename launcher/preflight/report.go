package preflight

import (
	"errors"
	"log/slog"
	"time"

	"scope/launcher/sanitize"
	"scope/launcher/usererror"
)

// A Check is the result of one check. If it was skipped because a prerequisite
// failed, OK is false and Error is nil.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail,omitempty"`
	*usererror.Error
}

// Access lists what the sandboxed Codex can read, connect to and call.
type Access struct {
	MountedPaths []string `json:"sees"`
	AllowedHosts []string `json:"reaches"`
	Tools        []string `json:"calls"`
}

// A Report is the result of a preflight.
type Report struct {
	Ready  bool    `json:"ready"`
	Checks []Check `json:"checks"`
	// The remaining fields are set only if Ready is. Model is empty for Codex's default.
	Access  *Access `json:"sandbox,omitempty"`
	Model   string  `json:"model,omitempty"`
	Streams bool    `json:"streams"`
}

// Errors returns the error of each failed check.
func (r Report) Errors() (failures []*usererror.Error) {
	for _, check := range r.Checks {
		if check.Error != nil {
			failures = append(failures, check.Error)
		}
	}
	return failures
}

// Err joins the errors of the failed checks. It returns nil if the report is ready.
func (r Report) Err() (err error) {
	for _, failure := range r.Errors() {
		err = errors.Join(err, failure)
	}
	return err
}

// runCheck appends a check to r, and reports whether it passed. It calls run only if
// prerequisitesPassed is set. name is logged, and must be a constant.
func (r *Report) runCheck(name string, prerequisitesPassed bool, run func() (detail string, failure *usererror.Error)) bool {
	check := Check{Name: name}
	if prerequisitesPassed {
		startedAt := time.Now()
		detail, failure := run()
		check.OK = failure == nil
		slog.Debug("preflight check ended", slog.Duration(name, time.Since(startedAt)), slog.Bool("ok", check.OK))
		if check.OK {
			check.Detail = sanitize.Line(detail, usererror.MaxDetailBytes)
		} else {
			check.Error = usererror.NotReady(failure)
		}
	}
	r.Checks = append(r.Checks, check)
	r.Ready = r.Ready && check.OK
	return check.OK
}
