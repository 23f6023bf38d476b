#let accent = rgb("#1d4f7c")
#let muted = rgb("#566170")
#let rule = rgb("#dce1e8")
#let tint = rgb("#f5f7fa")
#let line-width = 170mm
#let letter = line-width / 98

#set page(paper: "a4", margin: (x: 20mm, y: 22mm), numbering: "1")
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, ligatures: false)
#set par(spacing: 1em)
#show raw: set text(font: ("DejaVu Sans Mono", "DejaVu Sans"), size: 7.9pt)
#show heading: set block(above: 1.6em, below: .8em)
#show heading.where(level: 1): set text(fill: accent, size: 13.5pt)
#show heading.where(level: 2): set text(size: 11.5pt)
// A line may break anywhere within a very long word.
#show regex("\S{24,}"): word => word.text.clusters().map(box).join()

// A box keeps typst from setting a string off with spaces of its own.
#let upright(name) = math.class("normal", box(text(font: ("Libertinus Serif", "DejaVu Sans"), name)))

// Scales down what is too large, and leaves the rest alone.
#let shrink(width, body) = context {
  let size = measure(body)
  let factor = calc.min(1, width / calc.max(size.width, 1pt), 210mm / calc.max(size.height, 1pt))
  if factor < 1 { scale(factor * 100%, reflow: true, box(width: size.width, body)) } else { body }
}

#let banner(title, subtitle) = block(width: 100%, stroke: (bottom: 1.5pt + accent), inset: (bottom: 9pt), {
  text(size: 20pt, weight: "bold", title)
  if subtitle != "" { block(above: .9em, text(fill: muted, size: 11pt, subtitle)) }
})

#let note(tone, body) = {
  let (edge, fill) = if tone == "warning" { (rgb("#c77700"), rgb("#fff6e5")) } else { (accent, rgb("#eef4fa")) }
  block(width: 100%, inset: 8pt, fill: fill, stroke: (left: 2.5pt + edge), {
    if tone == "warning" { strong("Warning. ") }
    body
  })
}

#let listing(lines) = block(
  width: 100%, inset: 8pt, fill: tint, radius: 3pt, breakable: lines.len() > 25,
  raw(lines.join("\n"), block: true),
)

#let working(formula) = block(spacing: .9em, pad(left: 6mm, shrink(line-width - 6mm, {
  show math.equation: set align(left)
  formula
})))

#let cards(items) = grid(
  columns: (1fr,) * calc.clamp(items.len(), 1, if items.len() in (5, 6) { 3 } else { 4 }),
  gutter: 6pt, inset: 8pt, fill: tint, stroke: .5pt + rule,
  ..items.map(((name, value, remark)) => grid.cell(breakable: false, stack(
    spacing: 7pt,
    text(size: 9pt, fill: muted, weight: "bold", name),
    text(size: 15pt, fill: accent, weight: "bold", value),
    text(size: 9pt, fill: muted, remark),
  ))),
)

#let sheet(caption, widths, sides, header, cells) = {
  set text(size: 9.5pt, number-width: "tabular")
  if caption != none { block(sticky: true, above: 1.3em, below: .6em, text(fill: muted, caption)) }
  let body = table(
    columns: widths.map(width => (width + 2) * letter),
    align: (x, y) => sides.at(x) + if y == 0 { bottom } else { top },
    inset: (x: letter, y: 4.5pt),
    stroke: (x, y) => (bottom: if y == 0 { .9pt + accent } else { .4pt + rule }),
    table.header(..header.map(strong)),
    ..cells,
  )
  context block(breakable: cells.len() > 30 * widths.len() or measure(body).height > 110mm, below: 1.4em, body)
}

#let illustration(path, caption) = block(width: 100%, breakable: false, align(center, {
  shrink(line-width, image(path))
  block(above: .6em, text(size: 9.5pt, fill: muted, caption))
}))
