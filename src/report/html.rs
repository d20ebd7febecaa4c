//! The report as one HTML page, with plots and every patch. It loads nothing and runs no script.

use std::fmt::Write;

use anyhow::{Context, Result};

use super::table::Table;
use super::{Report, counting, plot};
use crate::board::Bug;
use crate::record::{Receipt, ReviewStatus};
use crate::store::paths;
use crate::text::{count, decode, neutralise};

/// A table with more rows than this starts folded, if it lists bugs or has a plot.
const OPEN_ROWS: usize = 10;

pub(super) fn escape(text: &str) -> String {
    neutralise(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) fn render(report: &Report, tables: &[&Table], with_patches: bool) -> Result<String> {
    let name = escape(&report.board.name);
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{name}: patchdeck report</title>\n<style>\n{}</style>\n</head>\n<body>\n<nav>\n",
        include_str!("page.css")
    );
    for table in tables {
        let short = table.title.split(',').next().unwrap_or_default();
        writeln!(page, "<a href=\"#{}\">{}</a>", table.name, escape(short))?;
    }
    if with_patches {
        page.push_str("<a href=\"#patches\">Patches</a>\n");
    }
    writeln!(page, "</nav>\n<main>\n<h1>{name}</h1>\n<p>{}</p>", escape(&report.setting.sentence()))?;
    let provisional = report.comparison.provisional.then(|| "Provisional: trials or reviews are still open.".into());
    for warning in provisional.into_iter().chain(report.comparison.warning()) {
        writeln!(page, "<p class=\"warning\">{}</p>", escape(&warning))?;
    }
    for table in tables {
        section(&mut page, report, table)?;
    }
    if with_patches {
        page.push_str("<h2 id=\"patches\">Patches</h2>\n");
        for bug in report.board.bugs.iter().filter(|bug| bug.rounds().next().is_some()) {
            patches(&mut page, report, bug)?;
        }
    }
    Ok(page + "</main>\n</body>\n</html>\n")
}

fn section(page: &mut String, report: &Report, table: &Table) -> Result<()> {
    writeln!(page, "<h2 id=\"{}\">{}</h2>", table.name, escape(&table.title))?;
    let plot = match table.name {
        "shares" => plot::shares(&report.comparison),
        "losses" => plot::losses(&report.losses),
        unit => report.curves.iter().filter(|curves| curves.unit.name() == unit).map(plot::budget).collect(),
    };
    page.push_str(&plot);
    let notes = escape(&table.notes.join(" "));
    if table.rows.is_empty() {
        return Ok(writeln!(page, "<p>None.</p>\n<p class=\"note\">{notes}</p>")?);
    }
    let class = |at| if table.is_text(at) { "" } else { " class=\"n\"" };
    let mut grid = "<div class=\"scroll\"><table>\n<thead><tr>".to_owned();
    for (at, column) in table.columns.iter().enumerate() {
        write!(grid, "<th{}>{}</th>", class(at), escape(&column.heading))?;
    }
    grid.push_str("</tr></thead>\n<tbody>\n");
    for row in &table.rows {
        grid.push_str("<tr>");
        for (at, cell) in row.iter().enumerate() {
            let text = escape(&cell.to_string());
            match table.columns[at].key == "bug_id" {
                true => write!(grid, "<td><a href=\"#bug-{text}\">{text}</a></td>")?,
                false => write!(grid, "<td{}>{text}</td>", class(at))?,
            }
        }
        grid.push_str("</tr>\n");
    }
    grid.push_str("</tbody></table></div>");
    if table.rows.len() > OPEN_ROWS && (table.is_per_bug || !plot.is_empty()) {
        grid = format!("<details><summary>{}</summary>{grid}</details>", count(table.rows.len(), "row"));
    }
    Ok(writeln!(page, "{grid}\n<p class=\"note\">{}<br>{notes}</p>", escape(&report.caption()))?)
}

fn patches(page: &mut String, report: &Report, bug: &Bug) -> Result<()> {
    let receipts = report.folder.receipts(&bug.id)?;
    let (id, plausible) = (escape(bug.id.as_str()), receipts.iter().filter(|receipt| receipt.plausible).count());
    // The anchor is inside, so that a link to it unfolds the bug.
    let rounds = count(receipts.len(), "round");
    writeln!(page, "<details class=\"bug\"><summary><b>{id}</b> {rounds}, {plausible} plausible</summary>")?;
    writeln!(page, "<div id=\"bug-{id}\">")?;
    if let Some(fix) = report.folder.read(&paths::fix(&bug.id))? {
        writeln!(page, "<details><summary>The developer's fix</summary>{}</details>", diff(&fix))?;
    }
    for receipt in &receipts {
        round(page, report, bug, receipt)?;
    }
    Ok(writeln!(page, "</div></details>")?)
}

fn round(page: &mut String, report: &Report, bug: &Bug, receipt: &Receipt) -> Result<()> {
    let Receipt { arm, sample, attempt, round, origin, .. } = receipt;
    let attempt = if *attempt > 1 { format!(", attempt {attempt}") } else { String::new() };
    write!(page, "<details><summary>{}, sample {sample}{attempt}, round {round} ", escape(arm))?;
    write!(
        page,
        "<span class=\"tag{}\">{}</span>",
        if receipt.plausible { " plausible" } else { "" },
        receipt.outcome()
    )?;
    match report.board.reviews.status_of(receipt) {
        ReviewStatus::NotApplicable => {}
        ReviewStatus::Queued => page.push_str(" <span class=\"tag queued\">not yet reviewed</span>"),
        verdict => write!(page, " <span class=\"tag {verdict}\">{verdict}</span>")?,
    }
    let apart = if counting::counts(bug, receipt) { "" } else { ", counts for no arm" };
    writeln!(page, " <span class=\"note\">{origin}{apart}</span></summary>")?;
    if !receipt.rationale.is_empty() {
        writeln!(page, "<blockquote>{}</blockquote>", escape(&receipt.rationale))?;
    }
    if receipt.patch_file.is_some() {
        let path = paths::patch(&receipt.key());
        let patch = report.folder.read(&path)?.with_context(|| format!("{path} is missing; see `patchdeck verify`"))?;
        page.push_str(&diff(&patch));
    }
    if !receipt.failure_summary.is_empty() {
        writeln!(page, "<pre>{}</pre>", escape(&receipt.failure_summary))?;
    }
    let hash = receipt.tokens_hash.iter().filter(|_| receipt.plausible);
    for review in hash.flat_map(|hash| report.board.reviews.standing(&bug.id, hash)) {
        writeln!(page, "<p class=\"review\">{}</p>", escape(&review.summary()))?;
    }
    Ok(writeln!(page, "</details>")?)
}

fn diff(bytes: &[u8]) -> String {
    let (mut html, mut in_hunk) = (String::new(), false);
    for line in decode(bytes).lines() {
        in_hunk = line.starts_with("@@") || (in_hunk && !line.starts_with("diff "));
        html += &match (line.chars().next(), escape(line)) {
            (Some('d'), _) if !in_hunk && line.starts_with("diff ") => continue,
            (Some('+'), text) if in_hunk => format!("<ins>{text}</ins>"),
            (Some('-'), text) if in_hunk => format!("<del>{text}</del>"),
            (Some(' '), text) => format!("<span>{text}</span>"),
            (_, text) => format!("<span class=\"note\">{text}</span>"),
        };
    }
    format!("<pre class=\"diff\"><code>{html}</code></pre>\n")
}
