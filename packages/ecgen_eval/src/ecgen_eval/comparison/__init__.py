"""How synthetic ECGs differ from real ones: `profiles` measures each set, and a file per question judges them."""
