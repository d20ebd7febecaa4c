//! What a file is to a project of the user's own, as far as its path tells.

use std::path::Path;

use crate::config::{BuildTool, SubjectSettings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A main source or resource.
    Main,
    /// A test's source or resource.
    Test,
    /// A build file, a document or a changelog.
    Other,
}

/// Under Maven and Gradle the settings' folders may lie in any module, and their own conventions count too.
pub fn role_of(path: &str, settings: &SubjectSettings) -> Role {
    let has_modules = settings.build != Some(BuildTool::Javac) && !settings.describe_javac();
    let starts = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1).filter(|_| has_modules));
    // The outermost decides, since a test's data may be a whole project.
    let role_from = |start: usize| role_in_module(&path[start..], settings, has_modules);
    starts.filter_map(role_from).next().unwrap_or(Role::Other)
}

fn role_in_module(path: &str, settings: &SubjectSettings, has_conventions: bool) -> Option<Role> {
    let is_under = |prefix: &str| has_conventions && path.starts_with(prefix);
    if is_in(path, &settings.tests) || is_in(path, &settings.test_resources) || is_under("src/test") {
        Some(Role::Test)
    } else {
        (is_in(path, &settings.sources) || is_in(path, &settings.resources) || is_under("src/main/"))
            .then_some(Role::Main)
    }
}

pub fn is_in(file: &str, folders: &[String]) -> bool {
    folders.iter().any(|folder| Path::new(file).starts_with(normal(folder)))
}

/// `./src/` as `src`, and `.` as nothing.
pub fn normal(folder: &str) -> String {
    folder.split('/').filter(|part| !["", "."].contains(part)).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_count_only_under_a_build_tool() {
        let of_tool = SubjectSettings::default();
        let of_javac = SubjectSettings { build: Some(BuildTool::Javac), ..SubjectSettings::default() };
        let roles = |path| (role_of(path, &of_tool), role_of(path, &of_javac));
        assert_eq!(roles("src/main/java/a/test/A.java"), (Role::Main, Role::Main));
        assert_eq!(roles("core/src/main/java/A.java"), (Role::Main, Role::Other));
        assert_eq!(roles("core/src/testFixtures/java/A.java"), (Role::Test, Role::Other));
        assert_eq!(roles("src/test/resources/p/src/main/java/A.java"), (Role::Test, Role::Test));
        assert_eq!(roles("src/changes/changes.xml"), (Role::Other, Role::Other));
    }
}
