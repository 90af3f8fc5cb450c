// Package viewmodel decides what the overlay and the card display. It imports
// no GTK, so its tests need no display.
//
// Each constructor is a pure function from a [session.State] to a comparable
// struct that holds text, visibility flags and buttons. A view keeps the struct
// that it last drew, and redraws when the new one differs by ==.
//
// Strings are plain text, never Pango markup, unless a field says otherwise.
package viewmodel
