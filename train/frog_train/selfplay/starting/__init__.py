"""What comes before self-play: the first network, its rehearsal, and imitation."""
