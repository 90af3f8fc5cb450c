package viewmodel

import "scope/launcher/usererror"

// The text of the prompt that requests consent before the first use of the clipboard.
const (
	CopyConsentTitle        = "Scope keeps off the clipboard unless you allow it."
	CopyConsentDetail       = "Other programs can read what you copy. Allowing sets allow_copy in your settings."
	CopyConsentAllowLabel   = "Allow and copy"
	CopyConsentDeclineLabel = "Not now"
)

// NewCopyError returns the notice for a write to the clipboard that failed with err.
func NewCopyError(err error) *usererror.Error {
	return &usererror.Error{Cause: "Nothing was copied.", Fix: "Try again (" + err.Error() + ")."}
}

// NewConsentNotSavedError returns the notice for a write of allow_copy to the settings that failed with err.
func NewConsentNotSavedError(err error) *usererror.Error {
	return &usererror.Error{
		Cause: "The settings could not be saved, so Scope will ask again next time.",
		Fix:   "Set allow_copy = true by hand (" + err.Error() + ").",
	}
}
