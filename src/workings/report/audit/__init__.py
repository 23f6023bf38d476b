"""What would make an estimate dishonest: identifiers, giveaways, copies and a wrong target."""
