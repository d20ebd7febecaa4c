//! All that a JVM tells patchdeck. `java/host/Events.java` is the other end.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::record::{Evidence, TestId, Tried};

/// The hash that names a class, or the body of a method.
pub type Part = i32;

#[derive(Debug, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// The request is served.
    Done,
    /// The request failed, by a fault of patchdeck's own Java code.
    Error {
        trace: String,
    },
    /// The code under test called `System.exit`.
    Exit,
    /// Code ran that could have changed anything in the JDK, but seldom does.
    Suspect,
    /// Something is left in the JDK that cannot be put back.
    Spoiled,
    /// What javac or a test printed.
    Log {
        text: String,
    },
    /// `risky`: the patch adds a call that could leave something in the JDK.
    Compiled {
        passed: bool,
        risky: bool,
        bytecode_hash: String,
    },
    /// How the latest patch's classes differ from the originals. With no parts, anything may.
    Changed {
        parts: Option<BTreeSet<Part>>,
    },
    /// `name` is JUnit's own. `test` is missing where it stands for a whole class.
    Started {
        name: String,
        test: Option<TestId>,
    },
    /// An assumption of the test did not hold.
    Skipped {
        test: TestId,
    },
    Failed {
        test: TestId,
        trace: String,
    },
    Ended,
    /// What the test class or the program that is about to end has used.
    Footprint {
        parts: Vec<Part>,
    },
    /// `leftovers` is a digest of what it has left for the next: empty for nothing, and missing where that is unseen.
    ClassEnded {
        class: String,
        leftovers: Option<String>,
    },
    Method(MethodUse),
    Call(CallValues),
    /// A traced test is over. A step is a line of the test that calls main code; they count from 1.
    Traced {
        failed: bool,
        steps: u32,
    },
    /// Of the classes and members in one package of a library.
    Names {
        names: Vec<String>,
    },
    /// This test class can get to a watched line.
    Reaches {
        class: String,
    },
    /// For each watched line, a 1 if the test that is about to end ran it, and else a 0.
    Hits {
        lines: String,
    },
    /// How far the search for a counterexample has come.
    Tried(Tried),
    Counterexample {
        source: String,
        #[serde(flatten)]
        evidence: Evidence,
    },
}

/// What a traced test did with one compiled method.
#[derive(Debug, Deserialize)]
pub struct MethodUse {
    /// Below its source folder.
    pub file: String,
    /// 1 where the test calls it directly.
    pub depth: u32,
    pub last_step: u32,
    /// How many lines the test had run when it last ran one of these.
    pub last_tick: u64,
    /// A line, and the step in which it first ran. A line that is compiled into several pieces is here for each.
    pub lines: Vec<(u32, u32)>,
}

/// The values of one call, from the last step that called its method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallValues {
    pub file: String,
    pub name: String,
    /// The test's `file:line`.
    pub step: String,
    /// Which of the step's calls of the method this is, and how many there were.
    pub number: u32,
    pub of: Option<u32>,
    pub last_line: u32,
    /// `returned`, `threw` or `stopped`; and with what.
    pub ending: String,
    pub result: String,
    pub arguments: Vec<(String, String)>,
    pub locals: Vec<(String, String)>,
}
