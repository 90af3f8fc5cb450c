package layout

// Distances are in line heights, unless their comment gives another unit.

// Icon filter.
const (
	maxCellHeightRatio = 5.0 / 4 // height of a possible icon / height of the text that it is aligned with
	maxCellGapY        = 4       // from a possible icon to the text above or below it
)

// Rows and columns.
const (
	maxGutterCount          = 8       // how many of the widest gutters are tried as column boundaries
	minLongLineWidth        = 12      // about 25 characters
	maxBaselineOffset       = 1.0 / 3 // between two rows that count as aligned
	minAlignedRowFraction   = 3.0 / 5 // with fewer aligned rows, the sides of a gutter are independent columns
	minCrossingCellFraction = 1.0 / 2 // of the rows right of a gutter, for a table that crosses it
	minKeptColumnFraction   = 1.0 / 2 // of a group's columns, which must remain when a band joins it
	minProseGapY            = 2       // between table cells and the columns of prose below them
	bandInsetDivisor        = 6       // the top and bottom sixth of a line may overlap the adjacent lines
)

// Prose, which is long lines in close succession.
const (
	minProseLongRowCount    = 3
	minProseLongRowFraction = 1.0 / 3 // of all rows
	minProseCloseFraction   = 1.0 / 3 // of the long rows, which must be within one line height of the previous row
)

// Vertical spacing.
const (
	maxEmptyLineCount    = 4       // between two rows of monospace text
	maxLeading           = 2.2     // baseline distance within a paragraph
	heightTolerance      = 0.2     // a row must be this much taller than the median to increase the expected leading
	minParagraphSpacing  = 1.35    // baseline distance / expected leading, at a paragraph break
	maxTableRowSpacing   = 4.0 / 3 // baseline distance / the table's leading, for rows with unequal cell counts
	descenderHeightRatio = 4.0 / 3 // height of a row with descenders / height of one without
)

// Line wrapping. The widths are minimums for a line that the next line continues.
const (
	wrapMargin              = 2 // a word that would have fit with this margin was not wrapped
	minWrappedWidth         = 18
	minWrappedWidthAfterEnd = 24 // the line ends a sentence
	minWrappedWidthInside   = 6  // the break is evidently inside a sentence or a paragraph
)

// Tables.
const (
	minColumnCountForSingleCell = 3  // with fewer columns, a line that is alone in its row is a heading
	maxUnitGapX                 = 10 // between a unit symbol and its number
	unitSearchRangeY            = 8  // above and below a unit symbol, for other symbols in its column
)

// Monospace grid. Distances are in characters.
const (
	gridWidthTolerance        = 1.5     // between the width of a line and its character count
	gridWidthTolerancePerRune = 1.0 / 8 // added to gridWidthTolerance
	gridStartRounding         = 0.4     // added before the start column is truncated
	gridWidthRounding         = 0.25    // subtracted before the width is rounded up
)

// Clipping. Coverage is the selected fraction of a bounding box.
const (
	minCoverage           = 0.5  // of a word, a rune or a code that is kept
	minRuneCoverageInWord = 0.15 // of every rune of a word that is kept whole
	minIdentifierLength   = 7    // runes, of a fragment of a hash or a number that is kept
)

// Low confidence.
const (
	maxLowConfidenceFraction = 1.0 / 4 // of the total width of the words
	minKeyLength             = 12      // bytes, of a word that may be a key or a hash
	minSecretWidth           = 3       // of the shortest line that can hold a secret
)
