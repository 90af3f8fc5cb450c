package detect

import "scope/session/ocr/imgproc"

// Lengths are in pixels, or in cells for a downsampled edgeMap. A contrast is a
// color distance or a luma difference, from 0 to 255. An aspect is width / height.

// Sizes of text.
const (
	minTextHeight   = imgproc.MinTextHeight
	maxNoiseSize    = minTextHeight + 2 // a smaller shape is noise, unless it is a dash
	maxGlyphHeight  = 2 * maxStemLength
	maxStemLength   = imgproc.MaxBodyTextHeight // a longer vertical edge is a border
	maxBarLength    = 56                        // a longer horizontal edge is a border
	minDashLength   = 4
	maxDashLength   = 24
	minDashGapX     = 12 // between an isolated dash and other text
	minStrokeHeight = 3  // in widths, of an isolated vertical stroke such as "1"
)

// Backgrounds.
const (
	noiseTolerance           = 4       // the contrast of adjacent pixels in a gradient or in a solid color of a JPEG
	minLineFlatness          = 0.3     // of a line or a caption; see imgproc.MeasureFlatness
	backgroundSampleCount    = 8       // on each side of a glyph
	backgroundTolerance      = 12      // the contrast of samples that count as similar
	minEqualSampleFraction   = 2.0 / 5 // for a uniform background
	minSimilarSampleFraction = 3.0 / 5 // for a uniform background with noise
	minGlyphContrast         = 2 * imgproc.EdgeContrast
	minIsolatedMarkContrast  = 2 * imgproc.MinForegroundContrast
)

// Borders and frames in an edgeMap.
const (
	maxBorderGap           = 2        // where another border crosses
	minSolidBorderLength   = 3.0 / 2  // edge cells / maxBarLength or maxStemLength
	minSolidBorderDensity  = 9.0 / 10 // edge cells / length
	maxCellSideAspect      = 1.0 / 2
	minCellSideEndContrast = 2.0 / 3  // contrast at the top / contrast at the middle
	minGlyphDensity        = 1.0 / 24 // edge cells / area
	maxEnclosedEdgeRatio   = 5.0 / 3  // edge cells in a shape's box / edge cells of the shape
	maxFragmentHeight      = 4        // of the remnant of a blurred border
	borderSearchRadius     = 4        // above and below a glyph in a tight table row
)

// Splitting of lines that touch.
const (
	minProjectionPeakRatio = 5 // edge cells in the densest row on each side / edge cells in the row of the split
	projectionBias         = 3 // added to the edge cells in the row of the split
)

// Grouping of glyphs into lines.
const (
	maxWordGap          = 2 * maxStemLength
	maxWordGapRatio     = 3.0 / 2 // gap / height of the taller box
	minGlyphHeightRatio = 1.0 / 2 // shorter / taller; a shorter box is punctuation
	minLineAspect       = 1.0 / 5
	minWordAspect       = 2 // a wider box has several glyphs
	maxGlyphAspect      = 5
	punctuationOverhang = 3 // punctuation may extend beyond a line by the line's height divided by this
)

// Rows of diacritics above a line.
const (
	minDiacriticHeight      = 4
	maxDiacriticGap         = 2
	maxDiacriticHeightRatio = 3.0 / 4 // to the height of the line
	maxDiacriticEdgeRatio   = 1.0 / 2 // to the vertical edges of the line below the diacritics
)

// Headlines.
const (
	headlineStep           = 4       // the downsampling factor at which large glyphs differ from borders
	maxHeadlineEdgeDensity = 1.0 / 8 // edge pixels / area
	minHeadlinePartHeight  = 1.0 / 3 // a box that contains a lower line is a paragraph or a row of buttons
)

// Vertical text.
const (
	minColumnWidth       = 11
	minColumnGlyphCount  = 3
	maxColumnGlyphGap    = 3.0 / 4  // gap / width of the column
	minColumnEdgeDensity = 1.0 / 8  // edge cells / area
	columnMarginDivisor  = 4        // the margin on each side is the column's width divided by this
	maxColumnMarginEdges = 1.0 / 20 // edge cells in the margins / edge cells in the column
)

// Low-contrast text.
const (
	minLowContrast         = 9
	maxLowContrastInTile   = 2 * imgproc.EdgeContrast
	maxLowContrastInLine   = 3 * imgproc.EdgeContrast
	tileSize               = 8
	minLowContrastTileSpan = 4  // the width of an area, in tiles
	minFlatPairCount       = 4  // of the 28 pairs of adjacent pixels that are sampled in a tile
	maxFlatPairCount       = 23 // with more, the tile has no detail
)

// Captions.
const (
	captionBandHeight      = 1200    // the rows that are processed at a time, which bounds memory
	minCaptionGradient     = 40      // the mean contrast across the boundary of a glyph
	minCaptionGlyphDensity = 1.0 / 6 // pixels / area
	minBranchedRunsPerRow  = 5.0 / 4 // of a glyph with several strokes
	minCaptionOverlap      = 3.0 / 4 // of the shorter glyph's height
	minBaselineGlyphCount  = 3
	minBaselineFraction    = 3.0 / 5 // of the glyphs of a caption
	minBranchedFraction    = 1.0 / 3 // of the glyphs on the baseline
	maxAscent              = 2.0 / 3 // above the median glyph, in its heights
	maxDescent             = 1.0 / 2 // below the median glyph, in its heights
)

// Merging of candidates from different detectors.
const (
	minDuplicateOverlap       = 0.7     // of the area of either box
	minSameLineOverlap        = 0.85    // of a caption's area, inside the candidate that it joins
	minSameLineHeight         = 1.0 / 2 // a caption's height / the candidate's height
	minSameLineWidth          = 2.0 / 3 // a caption's width / the candidate's width
	minCoveredCaptionFlatness = 0.25    // of a caption that duplicates edge-detected lines
	maxThresholdRegionCount   = 4       // per candidate
)

// Table grids.
const (
	minGridLineContrast     = 16
	minGridLineLength       = 48
	minThinFraction         = 2.0 / 3 // of the length of a grid line; the rest touches glyphs or other lines
	minThinFractionInCell   = 1.0 / 2 // the same, for the side of a single cell
	maxOcclusionLength      = 16      // of a glyph or a line that crosses a grid line
	minCrossingCount        = 3
	gridBorderWidth         = 12                // a crossing this close to the grid's bounds belongs to its frame
	minGridWidth            = 2 * maxStemLength // a large Chinese character also has crossings
	maxGridSkew             = 3                 // the horizontal offset between the side of a cell and its grid line
	minCellHeight           = 8
	maxGridLineDistance     = 3 // in heights of a box, to the grid lines above and below it
	gridBlurRadius          = 2
	segmentLength           = 16
	maxOutlierFraction      = 0.02    // of the segments, whose background may differ from the dominant one
	minKnownFraction        = 1.0 / 2 // of the segments, whose background must be known
	minStripUniformFraction = 2.0 / 5 // of the pixels of a strip beside a segment, for it to give a background
)
