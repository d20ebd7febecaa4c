//! What can be copied: of a round its prompt, patch or commands, and in review the link to the bug's report.

use crate::config::SubjectKind;
use crate::text;
use crate::tui::keys::Scope;
use crate::tui::load::Detail;
use crate::tui::screen::Screen;
use crate::tui::state::{Answer, Clipping, Dialog, Effect, Question, State};

pub fn copy(state: &mut State) -> Option<Effect> {
    if state.screen == Screen::Review {
        return link(state);
    }
    let detail = state.current()?;
    let sent = detail.messages.last().map(|message| message.content.as_str());
    let prompt = state.held().map(|(_, draft)| draft).or(sent).map(str::to_owned);
    let answers = vec![
        answer("prompt", prompt),
        answer("patch", detail.diff.clone()),
        answer("commands", commands(state, detail)),
    ];
    state.dialog = Some(Dialog::Question(Question { text: "Copy:".into(), answers, scope: Scope::Copy }));
    None
}

fn answer(name: &'static str, text: Option<String>) -> Answer {
    match text {
        Some(text) => Answer::new(name, Effect::Copy(Clipping { name, text })),
        None => Answer { label: name.into(), effect: None, notice: Some(format!("There is no {name} to copy here.")) },
    }
}

fn link(state: &mut State) -> Option<Effect> {
    let link = state.triage.case_in_hand()?.report_url.clone();
    if link.is_none() {
        state.refuse("This bug has no report.");
    }
    link.map(|text| Effect::Copy(Clipping { name: "link", text }))
}

/// They reproduce the round with patchdeck, and for a Defects4J bug also without it.
fn commands(state: &State, detail: &Detail) -> Option<String> {
    let dir = &state.dir;
    let bug = detail.spot.bug();
    let patch = format!("{dir}/{}", text::shell_word(detail.patch_file.as_ref()?));
    let mut commands = format!("patchdeck try {dir} {} {patch}\n", text::shell_word(bug.as_str()));

    let is_defects4j = state.board.settings.as_ref().is_some_and(|it| it.subject.kind == SubjectKind::Defects4j);
    if let Some(number) = bug.number().filter(|_| is_defects4j) {
        let project = text::shell_word(bug.project());
        let tree = text::shell_word(&format!("{bug}b"));
        let checkout = format!("defects4j checkout -p {project} -v {number}b -w {tree}");
        commands += &format!("{checkout} && (cd {tree} && git apply {patch} && defects4j compile && defects4j test)\n");
    }
    Some(commands)
}
