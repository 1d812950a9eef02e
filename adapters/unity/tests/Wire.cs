// Drives the queue, the JSON and the socket, built with no Unity type in sight: Wire.exe SCENE PORT_OR_FILE

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.Linq;
using System.Threading;
using Fadescope;

static class Wire
{
    const string Awkward = "a\"b\\c\n\t\0 é歩😀 \ud800 \udc00";
    static readonly Frame frame = new Frame();
    static Link link;

    static int Main(string[] args)
    {
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        culture.NumberFormat.NegativeSign = "\u2212";
        CultureInfo.DefaultThreadCurrentCulture = Thread.CurrentThread.CurrentCulture = culture;

        var joints = Enumerable.Range(0, 60)
            .Select(i => new JointInfo { Name = "Joint" + i, Parent = i - 1, Local = Placement.Origin, Scale = new float[] { 1, 1, 1 } }).ToArray();
        frame.SetJoints(joints);
        for (int i = 0; i < joints.Length; i++) frame.Pose[i] = new Placement(0.123456f, i * 0.03f, -0.654321f, 0, 0.6f, 0, 0.8f);
        byte[] header = Header.Write("wire", Awkward, joints, frame.Pose, false);
        link = int.TryParse(args[1], out int port) ? Link.ToViewer("127.0.0.1", port, header) : Link.ToFile(args[1], header);
        switch (args[0])
        {
            case "awkward": AwkwardValues(); break;
            case "numbers": Numbers(); break;
            case "commands": Commands(); break;
            default: throw new ArgumentException(args[0]);
        }
        link.Dispose();
        if (!link.Wait(30000)) throw new TimeoutException("the writer did not end");
        Console.Error.Write(link.Failure);
        return link.Failure == null ? 0 : 1;
    }

    static void AwkwardValues()
    {
        frame.Root = new Placement(1.5f, 0, -2.25f, 0, 0, 0, 1);
        frame.Keys = "W Shift";
        frame.Yaw = -45.5f;
        frame.SetParam(Awkward, 0.25);
        frame.SetParam("grounded", true);
        frame.AddEvent(Awkward);
        frame.AddLayer(1, false).Add(new Clip { Name = Awkward, Node = Awkward, Id = 1, Weight = 1, Time = 0.5 });
        frame.Ground = new Footing { Grounded = true, Height = float.NaN, Normal = new Triple(), Velocity = new Triple { X = float.NaN } };
        frame.Send(10, link);

        frame.Root = new Placement(float.NaN, 0, 0, 0, 0, 0, 1);
        frame.Pose[1] = new Placement(0, float.PositiveInfinity, 0, 0, 0, 0, 1);
        frame.Pose[2] = new Placement(0, 0, 0, 0, 0, 0, 0);
        frame.Yaw = float.NaN;
        frame.SetParam("speed", double.NegativeInfinity);
        Layer layer = frame.AddLayer(float.NaN, false);
        layer.Add(new Clip { Name = "Weightless", Weight = float.NaN });
        layer.Add(new Clip { Name = "Timeless", Weight = 1, Time = double.PositiveInfinity });
        foreach (double time in new[] { 10.5, double.NaN, 11, 3, 3.25 }) frame.Send(time, link);
    }

    // Each is sent as a value, under a name that spells it in full.
    static void Numbers()
    {
        var random = new Random(1);
        var edges = new[] { 0, -0.0000004, 0.0000005, 0.9999996, 9.9999996, -1, 10, 100.000001, 999999999999 };
        var spread = Enumerable.Range(0, 5000).Select(_ => (random.NextDouble() - 0.5) * Math.Pow(10, random.Next(-7, 10)));
        foreach (double value in edges.Concat(spread)) frame.SetParam(value.ToString("R", CultureInfo.InvariantCulture), value);
        frame.Send(0, link);
    }

    // Each line of input is "ready", "away" or a number of frames. The answer is the seconds that it took.
    static void Commands()
    {
        link.Attach(new SampledClip { Name = "Still", Duration = 1, Tracks = new List<Track>() }.Lines());
        int tick = 0;
        for (string command; (command = Console.ReadLine()) != null;)
        {
            var watch = Stopwatch.StartNew();
            if (int.TryParse(command, out int frames))
            {
                for (int i = 0; i < frames; i++) frame.Send(tick++, link);
            }
            else
            {
                for (; link.Ready != (command == "ready"); Thread.Sleep(5))
                {
                    if (watch.Elapsed.TotalSeconds > 30) throw new TimeoutException(command);
                    // Only a write shows that the viewer has gone.
                    if (command == "away") frame.Send(tick++, link);
                }
            }
            Console.WriteLine(watch.Elapsed.TotalSeconds.ToString(CultureInfo.InvariantCulture));
        }
    }
}
