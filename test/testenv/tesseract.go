package testenv

import "os"

// HangTesseract makes Tesseract block forever, by replacing its language model with a FIFO.
func (env *Env) HangTesseract() {
	Check(os.Mkdir(env.Path("tessdata"), 0o700))
	env.Run("mkfifo", env.Path("tessdata/eng.traineddata"))
	env.Setenv("TESSDATA_PREFIX=" + env.Path("tessdata"))
}

// BreakTesseract makes Tesseract fail, by giving it a corrupt language model.
func (env *Env) BreakTesseract() {
	env.WriteFile("tessdata/eng.traineddata", "damaged")
	env.Setenv("TESSDATA_PREFIX=" + env.Path("tessdata"))
}
