//! Follows a stretch of the chain, event by event, and names the first that is wrong.

use serde::{Deserialize, Serialize};

use super::{Link, link_hash};
use crate::Digest;
use crate::codes::code;

/// An event's number and hash. Kept out of the server's reach, it vouches for every event up to that one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Checkpoint {
    pub seq: i64,
    pub hash: Digest,
}

code!(Fault, "SCREAMING_SNAKE_CASE" { Edited, Dropped, Inserted, Reordered, Unlinked, Rewritten, CutTail, CutHead });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Break {
    pub seq: i64,
    pub fault: Fault,
}

impl std::fmt::Display for Break {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let what = match self.fault {
            Fault::Edited => "has been edited: it does not match its hash.",
            Fault::Dropped => "is missing.",
            Fault::Inserted => "stands twice: one of the two was inserted.",
            Fault::Reordered => "is out of order.",
            Fault::Unlinked => "is not the one that the next event follows: one of the two was edited and hashed anew.",
            Fault::Rewritten => {
                "differs from the checkpoint: the chain was rewritten at or before it, or is another database's."
            }
            Fault::CutTail => {
                "is missing, with all after it: the checkpoint names a later event than the last one here."
            }
            Fault::CutHead => "is the checkpoint's, but the events here start later. Export from an earlier time.",
        };
        write!(formatter, "Event {} {what}", self.seq)
    }
}

/// Events that follow one another without a break.
#[derive(Clone, Debug, Serialize)]
pub struct Stretch {
    pub first_seq: i64,
    pub last: Checkpoint,
}

pub struct Walk<'a> {
    checkpoints: &'a [Checkpoint],
    stretch: Option<Stretch>,
    broken: Option<Break>,
}

impl<'a> Walk<'a> {
    /// From whichever event comes first.
    pub fn new(checkpoints: &'a [Checkpoint]) -> Self {
        Self { checkpoints, stretch: None, broken: None }
    }

    pub fn from_the_start(checkpoints: &'a [Checkpoint]) -> Self {
        let last = Checkpoint { seq: 0, hash: Digest::zeros() };
        Self { stretch: Some(Stretch { first_seq: 1, last }), ..Self::new(checkpoints) }
    }

    pub fn step(&mut self, link: &Link) {
        match &mut self.broken {
            // What comes later tells which kind of break it was.
            Some(Break { seq, fault: fault @ Fault::Dropped }) if *seq == link.seq => *fault = Fault::Reordered,
            Some(Break { seq, fault: fault @ Fault::Edited }) if *seq == link.seq => *fault = Fault::Inserted,
            Some(_) => {}
            None => self.broken = self.follow(link).err(),
        }
    }

    /// The number that the next event must have.
    pub fn awaited(&self) -> Option<i64> {
        self.stretch.as_ref().map(|stretch| stretch.last.seq.saturating_add(1))
    }

    pub fn first_break(&self) -> Option<Break> {
        self.broken
    }

    fn follow(&mut self, link: &Link) -> Result<(), Break> {
        #[derive(Deserialize)]
        struct Numbered {
            seq: i64,
        }
        let seq = link.seq;
        let awaited = self.awaited().unwrap_or(link.seq);
        let broken = |seq: i64, fault: Fault| Err(Break { seq, fault });
        let first_seq = self.stretch.as_ref().map_or(seq, |stretch| stretch.first_seq);
        let is_numbered = serde_json::from_str(&link.body).is_ok_and(|body: Numbered| body.seq == seq && seq > 0);
        if !is_numbered || link_hash(&link.prev, &link.body) != link.hash || (seq == 1 && link.prev != Digest::zeros())
        {
            return broken(awaited, Fault::Edited);
        }
        match &self.stretch {
            _ if seq > awaited => return broken(awaited, Fault::Dropped),
            _ if seq < first_seq => return broken(seq, Fault::Reordered),
            _ if seq < awaited => return broken(seq, Fault::Inserted),
            Some(stretch) if stretch.last.hash != link.prev => return broken(seq - 1, Fault::Unlinked),
            _ => {}
        }
        let contradicts = |kept: &&Checkpoint| {
            (kept.seq == seq && kept.hash != link.hash) || (kept.seq == seq - 1 && kept.hash != link.prev)
        };
        if let Some(kept) = self.checkpoints.iter().find(contradicts) {
            return broken(kept.seq, Fault::Rewritten);
        }
        self.stretch = Some(Stretch { first_seq, last: Checkpoint { seq, hash: link.hash.clone() } });
        Ok(())
    }

    /// `None` if there were no events. A checkpoint that cannot be compared is a break, never a pass.
    pub fn finish(self) -> Result<Option<Stretch>, Break> {
        let Some(stretch) = self.broken.map_or(Ok(self.stretch), Err)? else { return Ok(None) };
        for kept in self.checkpoints {
            if kept.seq > stretch.last.seq {
                return Err(Break { seq: stretch.last.seq + 1, fault: Fault::CutTail });
            } else if kept.seq < stretch.first_seq - 1 {
                return Err(Break { seq: kept.seq, fault: Fault::CutHead });
            }
        }
        Ok(Some(stretch))
    }
}
