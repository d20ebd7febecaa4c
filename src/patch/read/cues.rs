//! What English prose says of the edits around it: that one is a draft, a quotation, an alternative or one more change.
//!
//! The patterns read prose as `sentences` leaves it: in lower case, a sentence to a line, with `CODE` for a code span.
//! Only plain words drop an edit. Whatever merely hints at that makes the reply doubtful, and so has it refused.

use super::pattern::Pattern;

/// How the sentence before an edit or a listing puts it forward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Introduction {
    Plain,
    /// As something that one might try, or has tried.
    Tentative,
    EarlierPatch,
    OldCode,
}

/// What the prose between two edits says of the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Silent,
    /// The second comes on top of it.
    Adds,
    /// It may or may not stand.
    Wavers,
    Withdraws,
}

static EARLIER_PATCH: Pattern = Pattern::new(
    r"(^|[,;]_)((here|this)_(is|was)_|here's_)?
      ( ((my|the)_)?(previous|last|earlier|prior|failed|rejected|old)_(round's_)?(patch|diff|attempt|fix|answer|try)
        (,?_(which|that)_failed,?|_\(\w+[\w_]*\))?(_(was|did|read|looked_like))?(_(this|as_follows|the_following))?
      | (last_time|previously|earlier|in_the_(last|previous)_round),?_i_(sent|tried|proposed|submitted|suggested
        |had)(_this)?
      | (what_)?i_(previously_)?(sent|tried|proposed|submitted)(_this)?_(before|earlier|last_time)
      )(,?_for_reference)?[:.]?$",
);

static OLD_CODE: Pattern = Pattern::new(
    r"(^|[,;]_)((here|this)_(is|was)_|here's_|look(ing)?_at_)?
      ( (the_)?(current|original|buggy|old|existing|faulty|broken)(_CODE)?
        (_(code|method|function|version|implementation|lines?))?(_(of|in)_\S+)?
        (_(is|was|reads|looks_like|looked_like))?(_(this|as_follows))?
      | before(_the_(fix|change))? | currently(,?_it_(is|reads))?
      )(,?_for_reference)?[:.]?$",
);

static TENTATIVE: Pattern = Pattern::new(
    r"\b( (i|we|one|you)_(could|might) | perhaps | maybe | tempting | naive | what_if | let('s|_me)_try | a_draft
        | (first|initial)_(attempt|idea|thought|guess|try|instinct) | at_first
        | (option|alternative)_(\d|[ab]\b|one|two)
        | (previous|last|earlier|prior)_(patch|diff|attempt|round) | i_(had_)?(considered|tried|rejected)
        | (do_not|don't)_(do|apply|use) | wrong_(fix|way|approach) | optional(ly)? | not_(needed|required|part_of) )\b",
);

static THINKING_ALOUD: Pattern = Pattern::new(r"(?m)\blet('s|_me)_think\b | \A(okay|alright),_ | ^hm+\b");

static FINAL_ANSWER: Pattern = Pattern::new(
    r"(?m)\bfinal_answer\b | <(final.)?answer> | ^answer:?$ | \bputting_it_(all_)?together
      | \b(final|complete|combined|full)_(patch|diff|solution)(_is)?(_(this|as_follows))?([:.,]|$)",
);

static RETRACTION: Pattern = Pattern::new(
    r"(?m)\b(scratch|strike|scrap)_(that|this)\b | \bnever_?mind\b | \btake_(that|it)_back\b | \bi_(withdraw|retract)\b
      | (^((no|actually|wait|sorry|so|please),?_)*|\b(please|i_am|i'm|i'll|i_will|let_me)_)
        (ignor|disregard|forget|discard|drop|abandon|revert|undo|(do_not|don't)_(apply|use))\w*_
        (that|this|it|the_above)([.,;:!]|$|_and\b)
      | \b(ignor|disregard|forget|discard|drop|skip|abandon|revert|undo|(do_not|don't)_(apply|use))\w*_
        ( (that|this|(the|my)_(first|second|above))_(patch|diff|edit|hunk|attempt|suggestion|draft|change)
        | the_(patch|diff|edit|hunk|change)_above )\b",
);

static DROPS_WHOLE_PATCH: Pattern = Pattern::new(
    r"\b(ignor|disregard|forget|discard|drop|scrap|abandon|(do_not|don't)_(apply|use))\w*_
      ( (that|this|(the|my)_(first|above))_(whole_)?(patch|diff|draft|attempt) | the_(whole_)?(patch|diff|draft)_above )\b",
);

/// These words may as well speak of an earlier round.
static DROPS_PREVIOUS: Pattern = Pattern::new(
    r"\b(ignor|disregard|forget|discard|drop|revert|undo)\w*_(the|my)_(previous|earlier|last)_(patch|diff|edit
        |change|attempt|one)",
);

static CRITICISM: Pattern = Pattern::new(
    r"(?m)(^|[,;:-]_|\b(but|wait|no)_)
        (that|this|it|the_above|(that|this|the_above|my|the_first)_(patch|diff|change|fix|edit|approach|attempt|one)
         |the_(patch|diff|change|edit)_above)
        ('s|_(is|was|would|will|be|also|still|actually|just))*_
        ( wrong | incorrect | not_(right|correct|it|needed|the) | a_mistake | unnecessary | breaks? | broke | failed
        | (won't|wouldn't|doesn't|didn't|can't|cannot|(does_|did_)?not)_(work|help|compile|be_right) )\b",
);

static HESITATION: Pattern = Pattern::new(
    r"(?m)(^|^(but|oh|ah|okay|ok),?_)(wait|hm+|oops|whoops|nope|sorry|correction|hold_on|hang_on)\b | ^no[,.!:] | ^no_-
      | \bon_(second_thoughts?|reflection|closer_(look|inspection|reading)) | \bmy_(mistake|bad)\b
      | \bi_(was_wrong|misread|misunderstood|made_a_mistake|changed_my_mind|now_(see|reali[sz]e)) | \bred_herring
      | \b(let_me|let's|i_should)_(reconsider|rethink|redo|start_over|try_again|think_again)
      | ^(looking|thinking|reading)_[\w_]*(again|more)\b | ^re-?reading\b",
);

static CONTRAST: Pattern = Pattern::new(
    r"(?m)\A(but|however|unfortunately|though|yet|except)\b | ^actually\b | \bnot_(enough|sufficient)\b
        | \bstill_fails?\b
      | \A(that|this|it)_(won't|wouldn't|doesn't|didn't|(does|did|will|would)_not)_(fix|solve|pass|address)
      | \A(that|this|it)_(only_)?(hides|masks|fails|treats_the_symptom) | \bcan_stay\b | \bleave_\S+_(alone|as_it)",
);

static REPLACEMENT: Pattern = Pattern::new(
    r"(?m)^(instead|rather|better)[:,] | ^instead_[^o] | [a-z)]_instead([:.,]|$)
        | \binstead_of_(that|this|the_above)[:,]
      | \b(new|corrected|revised|updated|real|actual|correct|right|better|proper|simpler|cleaner|final)
        _(patch|diff|fix|approach|solution|attempt)(_(is|would_be)\b|[:.,]|$)
      | \bfinal_(version|code)\b | \bthe_(real|actual)_(bug|fault|problem|cause|culprit)\b | \bsupersedes\b
      | \b(so|therefore|thus),?_(here_is_)?(the|my)_(fix|patch|answer|solution)\b",
);

static ALTERNATIVE: Pattern = Pattern::new(
    r"(?m)^or\b | \balternative(ly)?\b | \b(option|approach|variant|solution)_(2|b|two)\b | \bif_you_prefer\b
      | \b(another|second|different|other)_(way|option|approach|possibility|solution)\b
        | \bif_(that|this)_(fails|does_?n)
      | \bwould_also_work\b",
);

static CHOICE: Pattern = Pattern::new(
    r"\b( (two|three|several)_(possible_|different_|alternative_)?(options|ways|alternatives|approaches|solutions)
        | (two|three)_(possible|alternative|candidate)_(fixes|patches)
        | either_(of_the|one|patch|fix|diff|change|will|works)
        | (pick|choose)_(one|either|whichever) | not_both | (apply|use|need)_only_the_(first|second|last)
        | only_the_(first|second|last)(_(one|patch|diff|change|edit))?_(is|should|matters) )\b",
);

static ADDITION: Pattern = Pattern::new(
    r"(?m)\b(also|as_well|third|additionally|in_addition|furthermore|likewise|similarly|both|finally|lastly)\b
      | \btoo[.:,] | ^(and|then|next|second(ly)?|plus|\d+[.):])(\W|$) | \b(the|a)_second\b
      | \banother_(bug|fault|change|place)\b",
);

static SURE_ADDITION: Pattern = Pattern::new(
    r"\b( (also|still)_(needs?|ha(ve|s)_to|must) | (must|should|needs?_to)_also | i_(forgot|missed) | in_addition
        | on_top_of | keep_(that|it|the_above) | together_with | along_with )\b | \b(as_well|too):",
);

static KEEPS: Pattern = Pattern::new(
    r"\b(keep(ing)?_(it|that|this)|on_top_of|in_addition|still_(needed|stands|applies)|not_enough|incomplete|also
        |as_well)\b",
);

static REQUEST: Pattern = Pattern::new(
    r"(^|[,;]_|\b(also|then|and|must|should|to)_)(replace|change|add|insert|update|rewrite)\b | ^with:?$
        | \bshould_(become|read|be):",
);

pub fn introduction(prose: &str) -> Introduction {
    let last = last_sentence(prose);
    if EARLIER_PATCH.is_in(&last) {
        Introduction::EarlierPatch
    } else if OLD_CODE.is_in(&last) {
        Introduction::OldCode
    } else if TENTATIVE.is_in(&last) || THINKING_ALOUD.is_in(&sentences(prose)) {
        Introduction::Tentative
    } else {
        Introduction::Plain
    }
}

/// Whether the prose says that what follows is the whole answer.
pub fn announces_final_answer(prose: &str) -> bool {
    let text = sentences(prose);
    let mut from_cue = text.lines().skip_while(|sentence| !FINAL_ANSWER.is_in(sentence)).peekable();
    from_cue.peek().is_some() && !from_cue.any(|sentence| ADDITION.is_in(sentence) || sentence.contains("above"))
}

/// `prose` comes in several pieces where listings stand in it. Then it may speak of those, and withdraws nothing.
pub fn link(prose: &[&str]) -> Link {
    let text = sentences(&prose.join("\n\n"));
    let hesitates = HESITATION.is_in(&text);
    let replaces = REPLACEMENT.is_in(&text);
    let adds = ADDITION.is_in(&text);
    // Further on, `this is wrong` speaks of the next fault.
    let opening = sentences(prose.first().copied().unwrap_or_default());
    let criticises = CRITICISM.is_in(if hesitates { &opening } else { opening.lines().next().unwrap_or_default() });

    if RETRACTION.is_in(&text) || (criticises && replaces) {
        return if adds || SURE_ADDITION.is_in(&text) || prose.len() > 1 { Link::Wavers } else { Link::Withdraws };
    }
    let has_second_thoughts = hesitates && (replaces || !SURE_ADDITION.is_in(&text));
    if criticises || has_second_thoughts || ALTERNATIVE.is_in(&text) || DROPS_PREVIOUS.is_in(&text) {
        return Link::Wavers;
    }
    if adds || hesitates {
        return Link::Adds;
    }
    if replaces || CONTRAST.is_in(&text) { Link::Wavers } else { Link::Silent }
}

/// Whether the prose names a whole patch as what it withdraws, and so all of its hunks.
pub fn withdraws_whole_patch(prose: &str) -> bool {
    DROPS_WHOLE_PATCH.is_in(&sentences(prose))
}

/// Whether the prose after the last edit withdraws an edit.
pub fn takes_back(prose: &str) -> bool {
    let text = sentences(prose);
    let hesitates = HESITATION.is_in(&text) || text.starts_with("actually");
    RETRACTION.is_in(&text) || (hesitates && CRITICISM.is_in(&text))
}

/// Whether the prose before or after all the edits leaves the reader to choose among them.
pub fn offers_choice(opening: &str, closing: &str) -> bool {
    CHOICE.is_in(&sentences(opening)) || CHOICE.is_in(&sentences(closing))
}

/// Whether the prose after a quoted patch may mean that it stands.
pub fn keeps_earlier_patch(prose: &str) -> bool {
    KEEPS.is_in(&sentences(prose))
}

/// Whether the prose tells the reader to put the code that follows into the sources.
pub fn asks_for_change(prose: &str) -> bool {
    let last = last_sentence(prose);
    REQUEST.is_in(&last) && !last.contains("test")
}

fn last_sentence(prose: &str) -> String {
    // A line that only names the file may stand between the sentence and its edit.
    let is_path = |sentence: &&str| !sentence.contains(' ') && sentence.contains(".java");
    sentences(prose).lines().rfind(|sentence| !is_path(sentence)).unwrap_or_default().to_owned()
}

fn sentences(prose: &str) -> String {
    let mut found = Vec::new();
    for line in unwrapped(prose).to_lowercase().replace('’', "'").replace(['—', '–'], " - ").lines() {
        let spans = line.split('`').enumerate().map(|(at, text)| if at % 2 == 0 { text } else { "CODE" });
        let text = spans.collect::<String>().replace(['*', '#'], "");
        let words: Vec<&str> = text.trim_start_matches(['-', '>', '/', ' ']).split_whitespace().collect();
        found.extend(words.split_inclusive(|word| word.ends_with(['.', '!', '?'])).map(|words| words.join(" ")));
    }
    found.join("\n")
}

/// Joins the lines of a sentence that was wrapped.
fn unwrapped(prose: &str) -> String {
    let mut text = String::new();
    for line in prose.lines() {
        let continues =
            line.starts_with(char::is_lowercase) && !line.split(' ').next().is_some_and(|it| it.contains(".java"));
        text.push(if continues { ' ' } else { '\n' });
        text.push_str(line);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_links(expected: Link, cases: &[&str]) {
        for prose in cases {
            assert_eq!(link(&[prose]), expected, "{prose}");
        }
    }

    #[test]
    fn plain_words_withdraw_an_edit() {
        assert_links(
            Link::Withdraws,
            &[
                "Hold on, that would break `size()`. Use this instead:",
                "Scratch that.",
                "Please ignore the first diff; the loop is at fault.",
                "**No — this won’t work.** The real fix is:",
                "That is wrong, so I am dropping\nit.",
            ],
        );
    }

    #[test]
    fn only_a_patch_that_is_named_as_such_goes_with_all_its_hunks() {
        assert!(withdraws_whole_patch("Wait, that is wrong. Ignore the diff above; use this instead:"));
        assert!(!withdraws_whole_patch("Scratch that.") && !withdraws_whole_patch("Ignore that hunk."));
    }

    #[test]
    fn hints_leave_it_in_doubt() {
        assert_links(
            Link::Wavers,
            &[
                "Hmm, the test never gets there.",
                "On second thought, the loop is at fault:",
                "Alternatively:",
                "### Option 2",
                "But the test calls `last()`.",
                "A simpler fix:",
                "Ignore that, and also note the loop.",
                "Wait, the loop also reads it, so the real fix is:",
            ],
        );
    }

    #[test]
    fn the_description_of_a_second_fault_withdraws_nothing() {
        for prose in [
            "The loop should use `<=` instead of `<`:",
            "The loop should start at `0` instead:",
            "`last()` returns null. That is wrong for an empty cart:",
            "This does not affect other callers. Next, the parser must ignore that character:",
            "Wait, I also need to fix the loop:",
            "However, the loop is also off by one:",
            "2. It counts from one. Instead, it should count from zero:",
            "Here is the corrected method:",
            "And the final fix:",
            "Make the field final:",
        ] {
            assert!(matches!(link(&[prose]), Link::Adds | Link::Silent), "{prose}");
            assert!(!announces_final_answer(prose) && introduction(prose) == Introduction::Plain, "{prose}");
        }
    }

    #[test]
    fn a_quotation_is_told_from_a_remark_about_one() {
        for (prose, expected) in [
            ("For reference, my last attempt looked like this:", Introduction::EarlierPatch),
            ("**Previous patch**\nsrc/A.java", Introduction::EarlierPatch),
            ("Here is a corrected version of my previous patch:", Introduction::Tentative),
            ("My previous patch failed. This one holds:", Introduction::Plain),
            ("The current implementation of `total` is:", Introduction::OldCode),
            ("Replace the original method:", Introduction::Plain),
        ] {
            assert_eq!(introduction(prose), expected, "{prose}");
        }
    }

    #[test]
    fn a_rationale_takes_nothing_back() {
        assert!(takes_back("Actually, that is wrong.") && takes_back("Do not apply this."));
        assert!(!takes_back("The loop began at 1. That was wrong. If the list is empty, it will skip it."));
        assert!(!takes_back("If an item is null, ignore it. Wait for the lock first."));
    }
}
