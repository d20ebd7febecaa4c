//! Sharing a column's height among its panes, by what they hold and which has the focus.

/// What a pane, or two side by side, ask for. In rows of content.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// What it holds.
    pub wanted: u16,
    /// What it gets before any other grows. With none, it shrinks to its title where room is short.
    pub least: u16,
    /// The lowest is served first.
    pub priority: u8,
    /// It grows to all that it wants before the others do.
    pub has_focus: bool,
}

/// The rows of each claim. They add up to `room`; what nobody wants goes to the last.
pub fn share(claims: &[Claim], room: u16) -> Vec<u16> {
    let mut order: Vec<usize> = (0..claims.len()).collect();
    order.sort_by_key(|at| claims[*at].priority);
    let mut rows = vec![0; claims.len()];
    let mut left = room;
    // Whether the claim got any more.
    let mut grant = |at: usize, most: u16| {
        let more = most.min(claims[at].wanted - rows[at]).min(left);
        rows[at] += more;
        left -= more;
        more > 0
    };

    for &at in &order {
        grant(at, claims[at].least);
    }
    for &at in order.iter().filter(|at| claims[**at].has_focus) {
        grant(at, room);
    }
    let (shown, optional): (Vec<usize>, Vec<usize>) = order.iter().partition(|at| claims[**at].least > 0);
    for tier in [shown, optional] {
        // A row to each in turn.
        while tier.iter().filter(|at| grant(**at, 1)).count() > 0 {}
    }

    if let Some(last) = rows.last_mut() {
        *last += left;
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(wanted: u16, least: u16) -> Claim {
        Claim { wanted, least, priority: 0, has_focus: false }
    }

    #[test]
    fn no_pane_is_left_half_empty_while_another_is_cut_short() {
        assert_eq!(share(&[claim(2, 5), claim(40, 3), claim(40, 3), claim(40, 0)], 16), [2, 7, 7, 0]);
        assert_eq!(share(&[claim(2, 5), claim(3, 3), claim(40, 0)], 16), [2, 3, 11]);
        assert_eq!(share(&[claim(2, 5), claim(3, 3)], 16), [2, 14]);
    }

    #[test]
    fn the_focus_gets_all_but_the_others_least() {
        let focus = Claim { has_focus: true, ..claim(40, 3) };
        assert_eq!(share(&[claim(9, 3), focus, claim(40, 0)], 16), [3, 13, 0]);
    }
}
